package controlplane

import (
	"context"
	"errors"
	"net"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/test/bufconn"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/server/egressselector"
)

// storeURL only names the store: every connection to it is made in memory.
const storeURL = "http://etcd.invalid:2379"

// store is etcd with no socket at all, so that nothing but the API server can reach it.
type store struct {
	etcd     *embed.Etcd
	listener *bufconn.Listener
}

func startStore(dir string, throwaway bool, log *zap.Logger, fail func(error)) (*store, error) {
	// etcd reserves two segments up front; its default would cost each cluster 128 MB.
	wal.SegmentSizeBytes = 16 << 20

	config := embed.NewConfig()
	config.Dir = dir
	config.ListenClientUrls, config.ListenPeerUrls = nil, nil
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(log.WithOptions(zap.IncreaseLevel(zap.WarnLevel)))
	config.UnsafeNoFsync = throwaway
	config.QuotaBackendBytes = 8 << 30
	config.WarningApplyDuration = 5 * time.Second
	config.WarningUnaryRequestDuration = 5 * time.Second
	config.WatchProgressNotifyInterval = 5 * time.Second
	// A lone member has no one to catch up, and waits out one election before it leads.
	config.SnapshotCatchUpEntries = 1
	config.TickMs, config.ElectionMs = 20, 100

	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, err
	}
	s := &store{etcd: etcd, listener: bufconn.Listen(32 << 10)}
	// By default the server hangs up on the pings of the API server's idle clients.
	keepAlive := grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: config.GRPCKeepAliveMinTime, PermitWithoutStream: true})
	go func() {
		select {
		case <-etcd.Server.ReadyNotify():
			go func() { fail(v3rpc.Server(etcd.Server, nil, nil, keepAlive).Serve(s.listener)) }()
			<-etcd.Server.StopNotify()
		case <-etcd.Server.StopNotify():
		}
		fail(errors.New("etcd has stopped"))
	}()
	return s, nil
}

// lookup gives the API server its way to the store. A dial waits until etcd is ready.
func (s *store) lookup(egressselector.NetworkContext) (utilnet.DialFunc, error) {
	return func(ctx context.Context, _, _ string) (net.Conn, error) { return s.listener.DialContext(ctx) }, nil
}

func (s *store) stop() { s.etcd.Server.HardStop() }
