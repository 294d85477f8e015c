pub fn is_loaded() -> bool {
    true
}
