//! The border with C: pointers are checked coming in, and errors and panics become codes going out.

use std::{
    cell::RefCell,
    ffi::{CStr, CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::TownsfolkStatus;
use crate::error::{Error, ErrorKind};

pub struct Fault(pub TownsfolkStatus, pub String);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(status_of(error.kind()), error.to_string())
    }
}

pub fn status_of(kind: ErrorKind) -> TownsfolkStatus {
    match kind {
        ErrorKind::Input => TownsfolkStatus::Input,
        ErrorKind::Persona => TownsfolkStatus::Persona,
        ErrorKind::Model => TownsfolkStatus::Model,
        ErrorKind::Download => TownsfolkStatus::Download,
        ErrorKind::Remote => TownsfolkStatus::Remote,
        ErrorKind::CostLimit => TownsfolkStatus::CostLimit,
        ErrorKind::Save => TownsfolkStatus::Save,
        ErrorKind::InUse => TownsfolkStatus::InUse,
        ErrorKind::Io => TownsfolkStatus::Io,
        ErrorKind::Internal => TownsfolkStatus::Internal,
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

pub fn guarded(work: impl FnOnce() -> Result<(), Fault>) -> TownsfolkStatus {
    let panicked = |_| {
        Err(Fault(
            TownsfolkStatus::Internal,
            "a fault in Townsfolk ended this call; please report it".into(),
        ))
    };
    let Err(Fault(status, message)) = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked)
    else {
        return TownsfolkStatus::Ok;
    };
    // A thread that is ending has nowhere to keep the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
    status
}

pub fn null(name: &str) -> Fault {
    Fault(TownsfolkStatus::NullPointer, format!("`{name}` is null"))
}

/// # Safety
/// `pointer` is null, or to a string that ends in a zero byte and outlives the result.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str, Fault> {
    if pointer.is_null() {
        return Err(null(name));
    }
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|cause| {
        Fault(
            TownsfolkStatus::BadUtf8,
            format!("`{name}` is not UTF-8 from byte {} on; convert it first", cause.valid_up_to()),
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_code() {
        assert_eq!(super::guarded(|| panic!("on purpose")), super::TownsfolkStatus::Internal);
    }
}
