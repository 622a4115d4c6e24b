package script

import "time"

// World is all that a command can see. Env and Files are asked only for what
// the command reaches. They must repeat their answers, and may be asked again
// after Read returns, by Script.Output and Script.NextOutput.
type World struct {
	// Env may be nil.
	Env Environment
	// Files may be nil.
	Files    FileSystem
	Hostname string
	// UID and GID are nil where the image decides. Groups are the further ones.
	UID, GID *int64
	Groups   []int64
	// Dir is the working directory. The default is "/".
	Dir string
	// Start is the time at which the command starts.
	Start time.Time
	Stdin []byte
	// StdinOpen says that no end of file follows Stdin, so that a reader blocks.
	StdinOpen bool
	// TerminationPath defaults to /dev/termination-log.
	TerminationPath string
}

// Environment holds the variables that a command starts with.
type Environment interface {
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (string, bool, error)
	// All returns every variable, in the order in which env prints them.
	All() (Vars, error)
}

// Var is an environment variable.
type Var struct{ Name, Value string }

// Vars is an Environment that is known beforehand. Its names are unique.
type Vars []Var

// Lookup implements Environment.
func (vars Vars) Lookup(name string) (string, bool, error) {
	for _, v := range vars {
		if v.Name == name {
			return v.Value, true, nil
		}
	}
	return "", false, nil
}

// All implements Environment.
func (vars Vars) All() (Vars, error) { return vars, nil }

// FileSystem describes the files that a command starts with.
type FileSystem interface {
	// Lookup describes what is at a clean, absolute path.
	Lookup(path string) (Entry, error)
}

// Kind says what is at a path.
type Kind int

const (
	// Unknown is a path that may or may not exist, such as one in the image.
	Unknown Kind = iota
	// Missing is a path that certainly does not exist.
	Missing
	// File is a regular file.
	File
	// Directory is a directory.
	Directory
)

// Entry is what is known about a path.
type Entry struct {
	Kind Kind
	// Data is the content of a File. It is never modified.
	Data []byte
	// Names are the children of a Directory.
	Names []string
	// Opaque says that the File or Directory exists, but what it holds is unknown.
	Opaque bool
	// ReadOnly says that the path cannot be written, whatever its Kind.
	ReadOnly bool
	// ReadOnlyMount says that a write is sure to fail, whoever tries.
	ReadOnlyMount bool
}
