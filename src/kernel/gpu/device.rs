//! An open GPU, its memory, and the first thing that went wrong on it.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use wgpu::{Buffer, BufferUsages};

/// Far more than any submission takes, even on a software adapter.
const PATIENCE: Duration = Duration::from_secs(120);

/// Why a GPU cannot go on.
pub type Fault = String;

#[derive(Clone)]
pub struct GpuDevice {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) limits: wgpu::Limits,
    /// The adapter, its interface and its driver.
    pub description: String,
    /// It is a program on the CPU, such as lavapipe or WARP.
    pub is_software: bool,
    fault: Arc<OnceLock<Fault>>,
}

impl GpuDevice {
    /// The strongest adapter. `WGPU_BACKEND` narrows the choice to one interface.
    pub fn open() -> Result<Self, Fault> {
        let options = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(options.with_env());
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))
            .map_err(|_| "no Vulkan, DirectX 12 or Metal adapter was found")?;
        let (about, limits) = (adapter.get_info(), adapter.limits());
        let request =
            wgpu::DeviceDescriptor { required_limits: limits.clone(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|cause| format!("{} did not open: {cause}", about.name))?;

        // Without these, wgpu would panic.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "it is out of memory".into(),
                other => other.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
            });
        }));
        device.set_device_lost_callback(move |_, cause| {
            on_loss.get_or_init(|| format!("it was lost {cause}").trim_end().into());
        });
        Ok(Self {
            device,
            queue,
            limits,
            description: format!("{} ({}, {})", about.name, about.backend, about.driver_info),
            is_software: about.device_type == wgpu::DeviceType::Cpu,
            fault,
        })
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// The most bytes in one buffer.
    pub fn largest_buffer(&self) -> usize {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size).min(1 << 30)
            as usize
    }

    /// Zeroed memory for shaders.
    pub fn buffer(&self, bytes: usize) -> Result<Buffer, Fault> {
        if bytes > self.largest_buffer() {
            return Err(format!(
                "it holds {} MB in a buffer, and {} are needed",
                self.largest_buffer() >> 20,
                bytes.div_ceil(1 << 20)
            ));
        }
        self.allocate(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub(super) fn allocate(&self, bytes: usize, usage: BufferUsages) -> Result<Buffer, Fault> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.next_multiple_of(16) as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.check().map(|()| buffer)
    }

    /// Takes effect before the next submission.
    pub fn write(&self, buffer: &Buffer, bytes: &[u8]) {
        self.queue.write_buffer(buffer, 0, bytes);
    }

    /// Waits for large uploads, so that their staging copies do not pile up.
    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer, Fault> {
        let buffer = self.buffer(bytes.len())?;
        self.write(&buffer, bytes);
        if bytes.len() > 1 << 20 {
            self.queue.submit([]);
            self.wait()?;
        }
        Ok(buffer)
    }

    /// A larger buffer that begins with the same bytes.
    pub fn grown(&self, old: &Buffer, bytes: usize) -> Result<Buffer, Fault> {
        let new = self.buffer(bytes)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(old, 0, &new, 0, old.size());
        self.queue.submit([encoder.finish()]);
        self.wait().map(|()| new)
    }

    pub(super) fn wait(&self) -> Result<(), Fault> {
        let until = wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
        let waited = self.device.poll(until);
        self.check()?;
        waited.map(drop).map_err(|cause| cause.to_string())
    }

    /// As when a driver resets.
    #[cfg(test)]
    pub fn lose(&self) {
        self.device.destroy();
    }
}
