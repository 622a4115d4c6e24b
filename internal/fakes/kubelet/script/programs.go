package script

import "path"

// command takes the arguments after its name and returns an exit status.
type command func(sh *shell, args []string) int

// programName removes a standard directory from a program's path.
func programName(name string) string {
	switch dir, file := path.Split(name); dir {
	case "/bin/", "/usr/bin/", "/usr/local/bin/":
		return file
	}
	return name
}

// programNamed returns a command that exists outside a shell too, or nil.
func programNamed(name string) command {
	switch programName(name) {
	case "sh", "ash", "bash", "dash":
		return func(sh *shell, args []string) int { return sh.startShell(name, args) }
	case "busybox":
		return (*shell).program
	case "true":
		return func(*shell, []string) int { return 0 }
	case "false":
		return func(*shell, []string) int { return 1 }
	case "sleep":
		return (*shell).sleep
	case "echo":
		return (*shell).echo
	case "printf":
		return (*shell).printf
	case "env":
		return (*shell).env
	case "printenv":
		return (*shell).printenv
	case "hostname":
		return func(sh *shell, args []string) int { return sh.tell(sh.world.Hostname, args) }
	case "id":
		return (*shell).id
	case "pwd":
		return func(sh *shell, args []string) int { return sh.tell(sh.dir, args) }
	case "date":
		return (*shell).date
	case "test":
		return (*shell).test
	case "[":
		return (*shell).bracket
	case "expr":
		return (*shell).expr
	case "seq":
		return (*shell).seq
	case "cat":
		return (*shell).cat
	case "ls":
		return (*shell).ls
	case "touch":
		return (*shell).touch
	case "mkdir":
		return (*shell).mkdir
	case "rm":
		return (*shell).rm
	case "tee":
		return (*shell).tee
	case "grep":
		return (*shell).grep
	case "wc":
		return (*shell).wc
	case "head":
		return (*shell).head
	case "tail":
		return (*shell).tail
	}
	return nil
}
