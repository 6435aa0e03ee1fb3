//! What a test may write to, and the means that this system has to hold it to that.

use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use super::platform;

/// Each test runs on the shortest leash on which it passes unmutated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leash {
    /// Writing only to a temporary folder of its own.
    ReadOnly,
    /// Also to layers over the workspace, the target folder and the shared temporary folders, which are thrown away.
    Layered,
    /// From a copy of the workspace, which is restored.
    Copy,
    /// Also to what the user allows and, without layers, to `CARGO_TARGET_TMPDIR`. Alone.
    Granted,
    /// Writing anywhere. Alone.
    Unconfined,
}

impl Leash {
    /// Whether what the test writes is hidden from the tests beside it.
    pub fn is_private(self) -> bool {
        !matches!(self, Self::Granted | Self::Unconfined)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Means {
    landlock: bool,
    pub namespaces: bool,
}

impl Means {
    #[cfg(target_os = "linux")]
    pub fn find(writable: PathBuf) -> Self {
        let namespaces = super::linux::mounts::are_available(super::linux::launcher::command(), &[writable]);
        Self { landlock: super::linux::landlock::is_enough(), namespaces }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn find(_: PathBuf) -> Self {
        Self::default()
    }

    pub fn can_confine(self) -> bool {
        self.landlock || self.namespaces
    }

    /// From the shortest.
    pub fn leashes(self, has_grants: bool) -> Vec<Leash> {
        let offered = [
            (Leash::ReadOnly, self.can_confine()),
            (Leash::Layered, self.namespaces),
            (Leash::Copy, true),
            (Leash::Granted, has_grants || !self.namespaces),
            (Leash::Unconfined, true),
        ];
        offered.into_iter().filter_map(|(leash, is_offered)| is_offered.then_some(leash)).collect()
    }
}

/// What a process may use. The limits on writing hold on Linux.
#[derive(Default)]
pub struct Confinement {
    /// The bytes that it may reserve.
    pub memory: Option<u64>,
    /// The only files and folders that it may change. `None` allows all.
    pub writable: Option<Vec<PathBuf>>,
    /// With namespaces: the folders whose changes only the process sees, and an empty one to keep them over.
    pub layers: Option<(Vec<PathBuf>, PathBuf)>,
}

impl Confinement {
    /// With no layers. Namespaces stand in where Landlock is lacking.
    pub fn plain(memory: u64, writable: Option<Vec<PathBuf>>) -> Self {
        static BY_NAMESPACES: LazyLock<bool> = LazyLock::new(|| {
            #[cfg(target_os = "linux")]
            return !super::linux::landlock::is_enough()
                && super::linux::mounts::are_available(Command::new("true"), &[]);
            #[cfg(not(target_os = "linux"))]
            false
        });
        Self { memory: Some(memory), writable, layers: BY_NAMESPACES.then(Default::default) }
    }

    pub fn apply(&self, command: &mut Command) -> io::Result<()> {
        platform::isolate(command, self.memory);
        #[cfg(target_os = "linux")]
        if let Some(writable) = &self.writable {
            if let Some((layered, store)) = &self.layers {
                super::linux::mounts::apply(writable, layered, store, command)?;
            }
            let layered = self.layers.iter().flat_map(|(layered, _)| layered);
            super::linux::landlock::apply(writable.iter().chain(layered), command)?;
        }
        Ok(())
    }
}
