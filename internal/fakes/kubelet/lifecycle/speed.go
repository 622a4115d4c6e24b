package lifecycle

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// wall returns how long a simulated length of time takes. Never stays never.
func (s *step) wall(simulated time.Duration) time.Duration {
	if simulated >= Never {
		return Never
	}
	return s.Speed.Wall(simulated)
}

// seconds returns the wall time of a field of the spec. It is safe for any number that the API admits.
func (s *step) seconds(count *int64) time.Duration {
	return s.wall(time.Duration(min(ptr.Deref(count, corev1.DefaultTerminationGracePeriodSeconds), int64(Never/time.Second))) * time.Second)
}

func (s *step) wallExit(exit *Exit) *Exit {
	if exit == nil {
		return nil
	}
	exit = new(*exit)
	exit.After = s.wall(exit.After)
	return exit
}

// conductOf returns what is declared of a run, in wall time.
func (s *step) conductOf(run Run) Conduct {
	conduct := s.World.Conduct(run)
	conduct.StartAfter, conduct.ReadyAfter, conduct.Exit = s.wall(conduct.StartAfter), s.wall(conduct.ReadyAfter), s.wallExit(conduct.Exit)
	if conduct.StopAfter != nil {
		conduct.StopAfter = new(s.wall(*conduct.StopAfter))
	}
	for kind, window := range conduct.Failing {
		if window != nil {
			conduct.Failing[kind] = &Window{s.wall(window.From), s.wall(window.Until)}
		}
	}
	return conduct
}

func (s *step) wallCommand(command *Command) *Command {
	if command == nil {
		return nil
	}
	return &Command{Exit: s.wallExit(command.Exit), Stop: s.wallExit(command.Stop), PreStop: s.wall(command.PreStop)}
}
