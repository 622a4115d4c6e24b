// Package logging sends every component's logs, klog's included, through zap.
package logging

import (
	"bytes"
	"io"
	"os"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"gopkg.in/natefinch/lumberjack.v2"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// New returns a logger that writes plain lines to out.
func New(out io.Writer) *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime, config.EncodeLevel = zapcore.ISO8601TimeEncoder, zapcore.CapitalLevelEncoder
	core := zapcore.NewCore(zapcore.NewConsoleEncoder(config), zapcore.Lock(zapcore.AddSync(out)), zapcore.InfoLevel)
	return zap.New(core, zap.AddCaller(), zap.ErrorOutput(zapcore.AddSync(io.Discard)))
}

// File returns a log file that, with its one predecessor, stays under 100 MB.
func File(path string) io.WriteCloser {
	return &lumberjack.Logger{Filename: path, MaxSize: 50, MaxBackups: 1}
}

// Install makes logger the process's logger for klog and controller-runtime.
func Install(logger *zap.Logger) logr.Logger {
	log := zapr.NewLogger(logger)
	klog.SetLoggerWithOptions(log, klog.ContextualLogger(true))
	ctrllog.SetLogger(log)
	return log
}

// LastErrors returns up to n of the latest lines of a log file that report errors.
func LastErrors(path string, n int) string {
	data, _ := os.ReadFile(path)
	var lines [][]byte
	for line := range bytes.Lines(data) {
		if fields := bytes.SplitN(line, []byte("\t"), 3); len(fields) == 3 && string(fields[1]) != "INFO" && string(fields[1]) != "WARN" {
			lines = append(lines, line)
		}
	}
	return string(bytes.Join(lines[max(len(lines)-n, 0):], nil))
}

// Without returns a logger that drops the entries for which drop is true.
func Without(logger *zap.Logger, drop func(zapcore.Entry) bool) *zap.Logger {
	return logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core { return filter{core, drop} }))
}

type filter struct {
	zapcore.Core
	drop func(zapcore.Entry) bool
}

func (f filter) With(fields []zapcore.Field) zapcore.Core { return filter{f.Core.With(fields), f.drop} }

func (f filter) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if f.Enabled(entry.Level) {
		return checked.AddCore(entry, f)
	}
	return checked
}

// Write decides, since only here does an entry have its caller.
func (f filter) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	if f.drop(entry) {
		return nil
	}
	return f.Core.Write(entry, fields)
}
