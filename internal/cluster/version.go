package cluster

import "runtime/debug"

// version is set by the linker in release archives.
var version string

// Version returns Backlot's version.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		return build.Main.Version
	}
	return version
}
