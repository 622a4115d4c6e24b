package podenv

import (
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
)

const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// errUnknowable is the value of a fileKeyRef, which another container writes.
var errUnknowable = errors.New("the variable comes from a file whose content is unknown")

// Env is a container's environment.
type Env struct {
	// Vars holds what the runtime adds (PATH, HOSTNAME and HOME), then what the
	// container declares, then the links to Services.
	Vars script.Vars
	// fromRuntime counts the first of those, which $(VAR) cannot refer to.
	fromRuntime int
}

// Env returns a container's whole environment, except what comes from a fileKeyRef.
func (p Pod) Env(c *corev1.Container) (Env, error) { return p.environment(c).resolve() }

// environment is a script.Environment that reads each source once, when it is needed.
type environment struct {
	runtime  script.Vars
	declared func() (*variables, error)
	links    func() (*variables, error)
}

func (p Pod) environment(c *corev1.Container) *environment {
	home := "/"
	if p.runsAsRoot(c) {
		home = "/root"
	}
	e := &environment{
		runtime: script.Vars{{Name: "PATH", Value: defaultPath}, {Name: "HOSTNAME", Value: p.Hostname()}, {Name: "HOME", Value: home}},
		links:   sync.OnceValues(p.serviceLinks),
	}
	e.declared = sync.OnceValues(func() (*variables, error) { return p.declare(c, e) })
	return e
}

func (e *environment) Lookup(name string) (string, bool, error) {
	if value, ok, err := e.reference(name); ok || err != nil {
		return value, ok, err
	}
	return e.runtime.Lookup(name)
}

func (e *environment) All() (script.Vars, error) {
	env, err := e.resolve()
	return env.Vars, err
}

// reference looks a name up as $(name) does.
func (e *environment) reference(name string) (string, bool, error) {
	declared, err := e.declared()
	if err != nil {
		return "", false, err
	}
	return e.referenceAmong(declared, name)
}

func (e *environment) referenceAmong(declared *variables, name string) (string, bool, error) {
	if declared.unknowable[name] {
		return "", false, errUnknowable
	}
	if value, ok := declared.get(name); ok || !mayBeLink(name) {
		return value, ok, nil
	}
	links, err := e.links()
	if err != nil {
		return "", false, err
	}
	value, ok := links.get(name)
	return value, ok, nil
}

func (e *environment) resolve() (Env, error) {
	declared, err := e.declared()
	if err != nil {
		return Env{}, err
	}
	links, err := e.links()
	if err != nil {
		return Env{}, err
	}
	runtime := declared.without(e.runtime)
	return Env{Vars: slices.Concat(runtime, declared.list, declared.without(links.list)), fromRuntime: len(runtime)}, nil
}

// declare evaluates envFrom and then env, in which a value sees those before it.
func (p Pod) declare(c *corev1.Container, e *environment) (*variables, error) {
	vars := &variables{unknowable: map[string]bool{}}
	for _, from := range c.EnvFrom {
		if err := p.declareAll(vars, from); err != nil {
			return nil, err
		}
	}
	x := expander{lookup: func(name string) (string, bool, error) { return e.referenceAmong(vars, name) }}
	for _, v := range c.Env {
		switch value, ok, err := p.envValue(c, v, &x); {
		case errors.Is(err, errUnknowable):
			vars.unknowable[v.Name] = true
		case err != nil:
			return nil, err
		case ok:
			vars.set(v.Name, value)
		}
	}
	return vars, nil
}

func (p Pod) declareAll(vars *variables, from corev1.EnvFromSource) error {
	if ref := from.ConfigMapRef; ref != nil {
		configMap, err := p.configMap(ref.Name, ref.Optional)
		if err != nil {
			return err
		}
		setAll(vars, from.Prefix, configMap.Data)
	} else if ref := from.SecretRef; ref != nil {
		secret, err := p.secret(ref.Name, ref.Optional)
		if err != nil {
			return err
		}
		setAll(vars, from.Prefix, secret.Data)
	}
	return nil
}

func (p Pod) envValue(c *corev1.Container, v corev1.EnvVar, x *expander) (value string, ok bool, err error) {
	switch from := v.ValueFrom; {
	case from == nil || v.Value != "":
		value, err = x.expand(v.Value)
	case from.FieldRef != nil:
		value, err = p.field(from.FieldRef.FieldPath)
	case from.ResourceFieldRef != nil:
		value, err = p.resourceField(c, from.ResourceFieldRef)
	case from.FileKeyRef != nil:
		err = errUnknowable
	default:
		return p.keyValue(from)
	}
	return value, true, err
}
