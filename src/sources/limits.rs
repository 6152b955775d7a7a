//! What is read at most. `docs/tickets.md` and `docs/upgrades.md` list the same limits.

/// A YAML or JSON file is held in memory whole, and so is a zip archive that is not a file of its own.
pub const FILE_BYTES: usize = 256 << 20;
/// Longer text that is not YAML, JSON or `oc describe` output is streamed as a log.
pub const PASTE_BYTES: usize = 4 << 20;
/// The objects that are kept, and among them those of operators' own kinds.
pub const OBJECTS: usize = 200_000;
pub const CUSTOM_OBJECTS: usize = 20_000;
/// The files in all folders and archives.
pub const FILES: usize = 1_000_000;
/// Compressions and archives inside one another. A tar.gz is two.
pub const LAYERS: usize = 6;
/// Archives may unpack to this much, and to `EXPANSION_RATIO` times their own size on top.
pub const EXPANSION_BYTES: u64 = 2 << 30;
pub const EXPANSION_RATIO: u64 = 400;
/// What a tar archive may spend on the name and attributes of one file.
pub const TAR_HEADER_BYTES: u64 = 1 << 20;
/// The dictionary that an xz stream may ask for. `xz -9` takes 64 MiB.
pub const XZ_MEMORY_KIB: u32 = 200 << 10;
/// The damaged files that are named one by one.
pub const UNCHECKED_ENTRIES: usize = 100;

/// The files of a bundle, and what its image or its archive may unpack to.
pub const BUNDLE_BYTES: u64 = 64 << 20;
pub const BUNDLE_FILES: usize = 10_000;
pub const BUNDLE_IMAGE_BYTES: u64 = 1 << 30;
/// The layers of a catalog's image, and what each may unpack to.
pub const CATALOG_IMAGE_BYTES: u64 = 16 << 30;
/// One package, channel or bundle of a catalog.
pub const CATALOG_ENTRY_BYTES: usize = 64 << 20;
