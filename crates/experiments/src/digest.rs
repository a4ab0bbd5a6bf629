//! Short names for the contents of files.

/// FNV-1a of 32 bits. Unlike the standard library's hashes, it is the same in every release.
pub(crate) fn digest(bytes: &[u8]) -> String {
    let mix = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:08x}", bytes.iter().fold(0x811c_9dc5, mix))
}
