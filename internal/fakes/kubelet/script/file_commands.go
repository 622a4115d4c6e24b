package script

import (
	"path"
	"strings"
)

func (sh *shell) cat(args []string) int {
	if len(args) == 0 || len(args) == 1 && args[0] == "-" {
		sh.print(sh.takeStdin())
		sh.readStdin()
		return 0
	}
	status := 0
	for _, name := range sh.operands(args) {
		if data, found := sh.readFile(name); found {
			sh.print(data)
		} else {
			status = sh.complain("cat: can't open '" + name + "': No such file or directory")
		}
	}
	return status
}

func (sh *shell) ls(args []string) int {
	_, names := sh.flags(args, "1")
	if len(names) > 1 {
		return sh.refuse()
	}
	name := "."
	if len(names) == 1 {
		name = names[0]
	}
	switch entry := sh.known(name); entry.Kind {
	case Missing:
		return sh.complain("ls: " + name + ": No such file or directory")
	case File:
		sh.print(name + "\n")
	case Directory:
		for _, child := range sh.children(sh.resolve(name), entry) {
			sh.print(child + "\n")
		}
	}
	return 0
}

func (sh *shell) touch(args []string) int {
	if len(args) == 0 {
		return sh.refuse()
	}
	for _, name := range sh.operands(args) {
		sh.createFile(sh.resolve(name), true)
	}
	return 0
}

func (sh *shell) mkdir(args []string) int {
	flags, names := sh.flags(args, "p")
	if len(names) == 0 {
		return sh.refuse()
	}
	status := 0
	for _, name := range names {
		dir := sh.resolve(name)
		switch entry := sh.stat(dir); {
		case flags != "":
			sh.makeDirectories(dir)
		case entry.Kind == File || entry.Kind == Directory:
			status = sh.complain("mkdir: can't create directory '" + name + "': File exists")
		case mayBeInUse(dir, sh.writable(dir)):
			sh.refuse()
		default:
			sh.written[dir] = Entry{Kind: Directory}
		}
	}
	return status
}

func (sh *shell) makeDirectories(dir string) {
	defer sh.ascend()
	entry := sh.stat(dir)
	switch {
	case !sh.descend(itemWork), entry.Kind == Directory:
	case entry.Kind == File || entry.ReadOnly || dir == "/":
		sh.refuse()
	default:
		parent := path.Dir(dir)
		sh.makeDirectories(parent)
		// The image may have it already, as it has /var, with anything in it.
		sh.written[dir] = Entry{Kind: Directory, Opaque: parent != "/tmp" && sh.stat(dir).Kind == Unknown}
	}
}

func (sh *shell) rm(args []string) int {
	flags, names := sh.flags(args, "frR")
	if len(names) == 0 {
		return sh.refuse()
	}
	force, status := strings.Contains(flags, "f"), 0
	for _, name := range names {
		file := sh.resolve(name)
		_, ours := sh.written[file]
		switch entry := sh.stat(file); {
		case entry.Kind == Missing && force:
		case entry.Kind == Missing:
			status = sh.complain("rm: can't remove '" + name + "': No such file or directory")
		case entry.Kind == Directory && (!ours || !strings.ContainsAny(flags, "rR")),
			entry.Kind == Unknown && !force, file == sh.world.TerminationPath:
			sh.refuse()
		default:
			sh.writable(file)
			sh.remove(file)
		}
	}
	return status
}

func (sh *shell) tee(args []string) int {
	flags, names := sh.flags(args, "a")
	sinks := []sink{sh.stdout}
	for _, name := range names {
		sinks = append(sinks, sh.open(name, flags != ""))
	}
	text := sh.takeStdin()
	for _, to := range sinks {
		sh.write(to, text)
	}
	sh.readStdin()
	return 0
}
