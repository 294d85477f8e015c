//! The calling thread's priority, in the system's own numbers. A refusal to set it only costs frames.

pub use system::{current, set};

/// A niceness, which on Linux belongs to a thread and not to its process.
#[cfg(target_os = "linux")]
mod system {
    pub fn current() -> i32 {
        rustix::process::getpriority_process(None).unwrap_or(0)
    }

    pub fn set(level: i32) {
        let _ = rustix::process::setpriority_process(None, level);
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::System::Threading::{
        GetCurrentThread, GetThreadPriority, SetThreadPriority,
    };

    pub fn current() -> i32 {
        // SAFETY: a thread's handle to itself is always valid.
        unsafe { GetThreadPriority(GetCurrentThread()) }
    }

    pub fn set(level: i32) {
        // SAFETY: as above.
        unsafe { SetThreadPriority(GetCurrentThread(), level) };
    }
}

/// An offset within the default class of service. The lower classes favour the slow cores.
#[cfg(target_os = "macos")]
mod system {
    use libc::qos_class_t::QOS_CLASS_DEFAULT;

    pub fn current() -> i32 {
        let (mut class, mut offset) = (QOS_CLASS_DEFAULT, 0);
        // SAFETY: the thread is this one, and both pointers are to live values.
        unsafe { libc::pthread_get_qos_class_np(libc::pthread_self(), &mut class, &mut offset) };
        offset
    }

    pub fn set(level: i32) {
        // SAFETY: it takes no pointers, and refuses a level that is out of range.
        unsafe { libc::pthread_set_qos_class_self_np(QOS_CLASS_DEFAULT, level) };
    }
}

#[cfg(not(any(target_os = "linux", windows, target_os = "macos")))]
mod system {
    pub fn current() -> i32 {
        0
    }

    pub fn set(_: i32) {}
}
