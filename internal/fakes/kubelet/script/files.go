package script

import (
	"path"
	"slices"
	"strings"
)

const maxPath = 4 << 10

func (sh *shell) resolve(name string) string {
	if name == "" || len(name) > maxPath || !sh.spend(len(sh.dir)+len(name)) {
		sh.refuse()
		return "/"
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(sh.dir, name)
}

// inEveryImage says whether a directory can be relied on to exist.
func inEveryImage(dir string) bool { return dir == "/" || dir == "/tmp" }

// stat describes an absolute path as the command has left it.
func (w *walk) stat(file string) Entry {
	if entry, ok := w.written[file]; ok {
		return entry
	}
	if file == w.world.TerminationPath {
		return Entry{Kind: File}
	}
	for dir := file; dir != "/" && w.spend(itemWork+len(dir)); {
		dir = path.Dir(dir)
		if entry, ok := w.written[dir]; ok && (entry.Kind != Directory || !entry.Opaque) {
			return Entry{Kind: Missing}
		}
	}
	var entry Entry
	if w.world.Files != nil && w.spend(4*statementWork) {
		var err error
		if entry, err = w.world.Files.Lookup(file); err != nil {
			w.refuse()
		}
	}
	if entry.Kind == Unknown && (inEveryImage(file) || file == w.world.Dir) {
		entry.Kind, entry.Opaque = Directory, true
	}
	return entry
}

// known describes a path, which somebody must know.
func (sh *shell) known(name string) Entry {
	entry := sh.stat(sh.resolve(name))
	if entry.Kind == Unknown {
		sh.refuse()
	}
	return entry
}

// readFile returns a file's content, or false if it is certainly missing.
func (sh *shell) readFile(name string) (string, bool) {
	if name == "/dev/null" {
		return "", true
	}
	entry := sh.known(name)
	if entry.Kind == Directory || entry.Opaque {
		sh.refuse()
	}
	if !sh.fits(len(entry.Data)) || !sh.spend(len(entry.Data)) {
		return "", true
	}
	return string(entry.Data), entry.Kind == File
}

// writable describes a path that is about to change. A write that might fail is
// refused, because what follows a failure depends on the shell.
func (w *walk) writable(file string) Entry {
	entry := w.stat(file)
	if entry.ReadOnly || (entry.Kind == Unknown || entry.Kind == Missing) && w.stat(path.Dir(file)).Kind != Directory {
		w.refuse()
	}
	return entry
}

// mayBeInUse says whether something unknown could already be at a path. Images
// are taken to hold nothing where a command makes a file of its own in / or /tmp.
func mayBeInUse(file string, entry Entry) bool {
	return entry.Opaque || entry.Kind == Unknown && !inEveryImage(path.Dir(file))
}

func (w *walk) createFile(file string, keep bool) {
	old := w.writable(file)
	if old.Kind == Directory {
		w.refuse()
	}
	if _, ours := w.written[file]; !keep {
		w.written[file] = Entry{Kind: File}
	} else if !ours || old.Kind != File {
		// Clipped, so that appending never writes to the World's memory.
		w.spend(len(old.Data))
		w.written[file] = Entry{Kind: File, Data: slices.Clip(old.Data), Opaque: mayBeInUse(file, old)}
	}
}

func (w *walk) appendFile(file, text string) {
	if entry := w.written[file]; entry.Kind == File && w.fits(len(entry.Data)+len(text)) {
		entry.Data = append(entry.Data, text...)
		w.written[file] = entry
	}
}

func (w *walk) remove(file string) {
	w.spend(itemWork * len(w.written))
	prefix := file + "/"
	for other := range w.written {
		if strings.HasPrefix(other, prefix) {
			delete(w.written, other)
		}
	}
	w.written[file] = Entry{Kind: Missing}
}

// children lists a directory in order, without its hidden files.
func (w *walk) children(dir string, entry Entry) []string {
	if entry.Opaque || !w.spend(statementWork*len(entry.Names)) {
		w.refuse()
		return nil
	}
	names, scanned := slices.Clone(entry.Names), 0
	for file := range w.written {
		if scanned += itemWork + len(file); path.Dir(file) == dir {
			names = append(names, path.Base(file))
		}
	}
	w.spend(scanned)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return strings.HasPrefix(name, ".") || w.written[path.Join(dir, name)].Kind == Missing
	})
}
