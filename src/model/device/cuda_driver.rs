//! Lets a CUDA build start where NVIDIA's driver is not installed.
//!
//! candle links the driver's functions outright, and the system refuses to start a program whose
//! library is missing. So each function is defined here, as a jump to the driver's own, and the
//! linker then drops the library. `.ci/cuda` checks that none is missing from the list.
#![allow(unsafe_code)]

use std::{
    arch::global_asm,
    sync::{
        OnceLock,
        atomic::{AtomicPtr, Ordering},
    },
};

use libloading::Library;

static DRIVER: OnceLock<Library> = OnceLock::new();

/// `CUDA_ERROR_NO_DEVICE`, for any call while there is no driver.
extern "C" fn no_device() -> i32 {
    100
}

macro_rules! forward {
    ($($name:ident)*) => {
        $(
            #[allow(non_upper_case_globals, reason = "these are the driver's names")]
            static $name: AtomicPtr<()> = AtomicPtr::new(no_device as *mut ());
            // SAFETY: a jump leaves arguments and result as the caller and the driver expect them.
            global_asm!(
                concat!(".globl ", stringify!($name)),
                concat!(".hidden ", stringify!($name)),
                concat!(stringify!($name), ":"),
                "mov r11, [rip + {target}@GOTPCREL]",
                "jmp [r11]",
                target = sym $name,
            );
        )*
        static TARGETS: &[(&str, &AtomicPtr<()>)] = &[$((stringify!($name), &$name)),*];
    };
}

forward! {
    cuCtxDestroy_v2 cuCtxGetCurrent cuCtxSetCurrent cuDeviceGet cuDeviceGetAttribute cuDeviceGetName
    cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxRetain cuEventCreate cuEventDestroy_v2
    cuEventRecord cuGetErrorString cuInit cuLaunchKernel cuMemAllocAsync cuMemAlloc_v2 cuMemFreeAsync
    cuMemFree_v2 cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyHtoDAsync_v2 cuMemcpyPeerAsync
    cuMemsetD8Async cuModuleGetFunction cuModuleLoad cuModuleLoadData cuModuleUnload
    cuStreamDestroy_v2 cuStreamIsCapturing cuStreamSynchronize cuStreamWaitEvent
}

extern "C" fn load() {
    // SAFETY: this is the library that the system would have loaded at this very moment.
    let Ok(driver) = (unsafe { Library::new("libcuda.so.1") }) else { return };
    let driver = DRIVER.get_or_init(|| driver);
    for (name, target) in TARGETS {
        // SAFETY: only the address is taken, and the library stays loaded.
        if let Ok(function) = unsafe { driver.get::<*mut ()>(name.as_bytes()) } {
            target.store(*function, Ordering::Relaxed);
        }
    }
}

// SAFETY: `load` needs nothing that `main` sets up. It runs at start because a game's own use of
// candle goes through these jumps too.
#[unsafe(link_section = ".init_array")]
#[used]
static LOAD_AT_START: extern "C" fn() = load;

pub fn is_loaded() -> bool {
    DRIVER.get().is_some()
}
