package controlplane

import (
	"slices"
	"strings"

	"go.uber.org/zap/zapcore"
)

// falseAlarms start the errors that a healthy start logs. They would hide the real ones.
var falseAlarms = []string{
	"The manifest file is empty",
	"Error removing old endpoints from kubernetes service",
	"Error initializing dynamic plugin prober",
	"failed to update storage version",
	"Failed to ensure lease exists",
	"Error while syncing ConfigMap",
}

// IsFalseAlarm reports whether a log entry is such an error.
func IsFalseAlarm(entry zapcore.Entry) bool {
	return entry.Level == zapcore.ErrorLevel &&
		slices.ContainsFunc(falseAlarms, func(start string) bool { return strings.HasPrefix(entry.Message, start) })
}
