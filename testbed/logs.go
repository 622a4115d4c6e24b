package testbed

import (
	"os"
	"reflect"
	"strings"
	"sync"

	"github.com/go-logr/zapr"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backlot-testbed/backlot/internal/logging"
)

// routeGlobalLogs gives klog and controller-runtime a logger, unless the test has.
// Kubernetes' cloud controllers can log only there, and would fill the test's output.
var routeGlobalLogs = sync.OnceFunc(func() {
	log := zapr.NewLogger(logging.New(os.Stderr).WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return withoutCloudChatter{core}
	})))
	ctrllog.SetLogger(log)
	if reflect.TypeOf(klog.Background().GetSink()) == reflect.TypeOf(klog.NewKlogr().GetSink()) {
		klog.SetLogger(log)
	}
})

type withoutCloudChatter struct{ zapcore.Core }

func (c withoutCloudChatter) With(fields []zapcore.Field) zapcore.Core {
	return withoutCloudChatter{c.Core.With(fields)}
}

func (c withoutCloudChatter) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if c.Enabled(entry.Level) {
		return checked.AddCore(entry, c)
	}
	return checked
}

func (c withoutCloudChatter) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	// Events are logged as they are recorded, by client-go; they can be read from the cluster.
	if entry.Level < zapcore.ErrorLevel && (strings.Contains(entry.Caller.Function, "k8s.io/cloud-provider/") || entry.Message == "Event occurred") {
		return nil
	}
	return c.Core.Write(entry, fields)
}
