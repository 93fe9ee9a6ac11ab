package embedded

import (
	"net/netip"
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/testing/freeport"
)

const (
	clusterName = "active"
	storeName   = "sqlite"
)

// services includes the internal frontend, through which Temporal's own worker
// gets in without the token.
var services = []string{
	string(primitives.FrontendService),
	string(primitives.InternalFrontendService),
	string(primitives.HistoryService),
	string(primitives.MatchingService),
	string(primitives.WorkerService),
}

// topology describes a cluster of one node and one shard. Fixed hosts spare it
// the membership protocol and its ports.
func topology(frontend netip.AddrPort, db *databases) (*config.Config, map[primitives.ServiceName]static.Hosts) {
	cfg := &config.Config{
		Global: config.Global{Membership: config.Membership{MaxJoinDuration: 30 * time.Second}},
		Persistence: config.Persistence{
			DefaultStore:     storeName,
			VisibilityStore:  "visibility",
			NumHistoryShards: 1,
			DataStores:       map[string]config.DataStore{storeName: {SQL: db.executions}, "visibility": {SQL: db.visibility}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend.String()},
			},
		},
		Services: map[string]config.Service{},
	}
	hosts := map[primitives.ServiceName]static.Hosts{}
	for _, name := range services {
		service, address := primitives.ServiceName(name), frontend
		if service != primitives.FrontendService {
			// freeport keeps the system from handing the port out again before it is bound.
			address = netip.AddrPortFrom(frontend.Addr(), uint16(freeport.MustGetFreePort()))
		}
		cfg.Services[name] = config.Service{RPC: config.RPC{BindOnIP: address.Addr().String(), GRPCPort: int(address.Port())}}
		hosts[service] = static.SingleLocalHost(address.String())
	}
	return cfg, hosts
}
