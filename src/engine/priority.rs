//! Lets a game's own threads have a core whenever they want one.

use crate::kernel::priority;

/// Lowers the priority of this thread, and so of the kernel threads that it starts.
pub fn lower() {
    priority::set(if cfg!(windows) {
        // "Below normal".
        -1
    } else if cfg!(target_os = "macos") {
        -5
    } else {
        // Five steps of niceness leave a game three quarters of a shared core.
        priority::current() + 5
    });
}

#[cfg(test)]
mod tests {
    use std::{sync::Barrier, thread};

    use crate::kernel::{Pool, priority::current};

    #[test]
    fn only_the_calling_thread_and_its_pool_give_way() {
        let before = current();
        let engine = thread::spawn(|| {
            super::lower();
            // No task ends before all have begun, so each has a thread of its own.
            let (mut levels, all_begun) = ([0; 3], Barrier::new(3));
            Pool::new(3).unwrap().chunks(&mut levels, 1, |_, level| {
                all_begun.wait();
                level[0] = current();
            });
            levels
        });
        let lowered = cfg_select! {
            windows => { -1 }
            target_os = "macos" => { -5 }
            _ => { (before + 5).min(19) }
        };
        assert_eq!((engine.join().unwrap(), current()), ([lowered; 3], before));
    }
}
