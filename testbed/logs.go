package testbed

import (
	"os"
	"reflect"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"go.uber.org/zap/zapcore"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/logging"
)

// routeGlobalLogs gives klog and controller-runtime a logger, unless the test has.
// Kubernetes' cloud controllers can log only there, and would fill the test's output.
var routeGlobalLogs = sync.OnceFunc(func() {
	log := zapr.NewLogger(logging.Without(logging.New(os.Stderr), isCloudChatter))
	ctrllog.SetLogger(log)
	if reflect.TypeOf(klog.Background().GetSink()) == reflect.TypeOf(klog.NewKlogr().GetSink()) {
		klog.SetLogger(log)
	}
})

// isCloudChatter includes events, which client-go logs as they are recorded; they can be read from the cluster.
func isCloudChatter(entry zapcore.Entry) bool {
	// A route that fails, as for a stopped machine, has an event too.
	return cloud.IsChatter(entry) || strings.HasPrefix(entry.Message, "Could not create route") || entry.Level < zapcore.ErrorLevel && (strings.Contains(entry.Caller.Function, "k8s.io/cloud-provider/") || entry.Message == "Event occurred")
}

const controllersLog = "controllers.log"

// logger returns the logger of the controllers that run in the test's process.
func (tb *Testbed) logger() (logr.Logger, func() error, error) {
	file, err := os.Create(tb.scratch.Path(controllersLog))
	if err != nil {
		return logr.Logger{}, nil, err
	}
	return zapr.NewLogger(logging.New(file)), file.Close, nil
}

func (tb *Testbed) lastErrors() string {
	return logging.LastErrors(tb.scratch.Cluster().Log(), 5) + logging.LastErrors(tb.scratch.Path(controllersLog), 5)
}
