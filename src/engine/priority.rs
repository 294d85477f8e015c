//! Lets a game's own threads have a core whenever they want one.

/// Lowers the priority of this thread, and so of the kernel threads that it starts.
/// Elsewhere than on Linux, the same call would lower the whole game's.
pub fn lower() {
    // Five steps leave a game three quarters of a shared core. A refusal only costs frames.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn only_the_calling_thread_and_its_children_give_way() {
        let niceness = || rustix::process::getpriority_process(None).unwrap();
        let before = niceness();
        let parent = std::thread::spawn(move || {
            super::lower();
            std::thread::spawn(niceness).join().unwrap()
        });
        assert_eq!((parent.join().unwrap(), niceness()), ((before + 5).min(19), before));
    }
}
