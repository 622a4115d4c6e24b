package podenv

import (
	"maps"
	"slices"
	"strings"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
)

// variables keeps names in the order in which they were first set.
type variables struct {
	list       script.Vars
	index      map[string]int
	unknowable map[string]bool
}

func (v *variables) get(name string) (string, bool) {
	i, ok := v.index[name]
	if !ok {
		return "", false
	}
	return v.list[i].Value, true
}

func (v *variables) set(name, value string) {
	delete(v.unknowable, name)
	if i, ok := v.index[name]; ok {
		v.list[i].Value = value
		return
	}
	if v.index == nil {
		v.index = map[string]int{}
	}
	v.index[name] = len(v.list)
	v.list = append(v.list, script.Var{Name: name, Value: value})
}

func setAll[T string | []byte](v *variables, prefix string, data map[string]T) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		v.set(prefix+key, string(data[key]))
	}
}

// without returns the others that v does not override.
func (v *variables) without(others script.Vars) script.Vars {
	return slices.DeleteFunc(slices.Clone(others), func(other script.Var) bool {
		_, ok := v.index[other.Name]
		return ok
	})
}

// maxExpanded is the room that Linux usually gives arguments and environment.
// It stops values that double each other from filling memory.
const maxExpanded = 2 << 20

var errTooLong = &ConfigError{Message: "argument list too long"}

// expander replaces $(NAME) by a value and $$ by $. It leaves unknown names as they are.
type expander struct {
	lookup   func(name string) (string, bool, error)
	inserted int
}

func (x *expander) expand(text string) (string, error) {
	if !strings.Contains(text, "$") {
		return text, nil
	}
	var out strings.Builder
	for closable := true; ; {
		before, after, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			return out.String(), nil
		}
		var name, rest string
		opens := strings.HasPrefix(after, "(")
		if opens && closable {
			name, rest, closable = strings.Cut(after[1:], ")")
		}
		if !opens || !closable {
			out.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		value, ok, err := x.lookup(name)
		if err != nil {
			return "", err
		}
		if !ok {
			value = "$(" + name + ")"
		}
		if x.inserted += len(value); x.inserted > maxExpanded {
			return "", errTooLong
		}
		out.WriteString(value)
		text = rest
	}
}

func (x *expander) expandAll(words []string) ([]string, error) {
	expanded := make([]string, len(words))
	for i, word := range words {
		var err error
		if expanded[i], err = x.expand(word); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}
