// Package control is the seam between a cluster's process and those that start or
// use it: a pipe that carries the start, and an API on the cluster's own server.
package control

import (
	"os"

	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// Settings are the choices about a control plane. A folder keeps them.
type Settings struct {
	// Controllers is in the controller manager's syntax. Empty means "*".
	Controllers []string `json:"controllers,omitempty"`
	NoScheduler bool     `json:"noScheduler,omitempty"`
	// SchedulerConfig is the text of a KubeSchedulerConfiguration.
	SchedulerConfig string       `json:"schedulerConfig,omitempty"`
	FeatureGates    string       `json:"featureGates,omitempty"`
	RuntimeConfig   string       `json:"runtimeConfig,omitempty"`
	Speed           speed.Factor `json:"speed,omitempty"`
}

// Changes holds the settings that a start gives. The others stay as they were.
type Changes struct {
	Controllers     *[]string     `json:"controllers,omitempty"`
	NoScheduler     *bool         `json:"noScheduler,omitempty"`
	SchedulerConfig *string       `json:"schedulerConfig,omitempty"`
	FeatureGates    *string       `json:"featureGates,omitempty"`
	RuntimeConfig   *string       `json:"runtimeConfig,omitempty"`
	Speed           *speed.Factor `json:"speed,omitempty"`
}

// With returns the settings after the changes.
func (s Settings) With(c Changes) Settings {
	change(&s.Controllers, c.Controllers)
	change(&s.NoScheduler, c.NoScheduler)
	change(&s.SchedulerConfig, c.SchedulerConfig)
	change(&s.FeatureGates, c.FeatureGates)
	change(&s.RuntimeConfig, c.RuntimeConfig)
	change(&s.Speed, c.Speed)
	return s
}

func change[T any](setting, given *T) {
	if given != nil {
		*setting = *given
	}
}

// ReadSchedulerConfig takes the scheduler's configuration from a file. An empty path restores the default.
func (c *Changes) ReadSchedulerConfig(path string) error {
	c.SchedulerConfig = new("")
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := manifest.Text(path, file)
	c.SchedulerConfig = new(string(text))
	return err
}
