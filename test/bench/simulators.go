package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// simulator starts a cluster, with its defaults, that keeps its files, and its kubeconfig, in dir.
type simulator struct {
	name        string
	start, stop func(dir string) error
}

func run(dir, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Env = append(command.Environ(), "BACKLOT_DIR="+dir, "KWOK_WORKDIR="+dir,
		"KWOK_KUBE_VERSION=v1.37.2", "KUBECONFIG="+filepath.Join(dir, "kubeconfig"))
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	return nil
}

func backlotSimulator(program string) simulator {
	return simulator{
		name:  "Backlot",
		start: func(dir string) error { return run(dir, program, "up", "--detach") },
		stop:  func(dir string) error { return run(dir, program, "down") },
	}
}

func kwokSimulator(programs string) simulator {
	create := []string{"create", "cluster", "--runtime=binary", "--disable-qps-limits", "--kwok-controller-binary=" + filepath.Join(programs, "kwok")}
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		create = append(create, fmt.Sprintf("--%s-binary=%s", name, filepath.Join(programs, name)))
	}
	kwokctl := filepath.Join(programs, "kwokctl")
	return simulator{
		name:  "KWOK",
		start: func(dir string) error { return run(dir, kwokctl, create...) },
		stop:  func(dir string) error { return run(dir, kwokctl, "delete", "cluster") },
	}
}
