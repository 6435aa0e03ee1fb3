pub fn measure(_names: &[String]) -> bool {
    false
}
