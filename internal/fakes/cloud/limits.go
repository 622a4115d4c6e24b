package cloud

import (
	"fmt"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// LimitsOf returns a cloud's quotas and capacity.
func LimitsOf(cloud *v1alpha1.FakeCloud) quota.Limits {
	return func(account quota.Account) (limit *int32) {
		switch quotas := cloud.Spec.Quotas; account.Resource {
		case countInstances:
			return quotas.Instances
		case countAddresses:
			return quotas.Addresses
		case countDisks:
			return quotas.Disks
		}
		for _, stock := range cloud.Spec.Capacity {
			if StockAccount(cloud.Name, stock) == account && (limit == nil || stock.Instances < *limit) {
				limit = &stock.Instances
			}
		}
		return limit
	}
}

// Explain returns the reason and the message for one of those limits being reached.
func Explain(full *quota.FullError) (reason, message string) {
	if full.Resource != countOnDemand && full.Resource != countSpot {
		return v1alpha1.ReasonQuotaExceeded, fmt.Sprintf("cloud %s has used its quota of %d %s", full.Cloud, full.Limit, full.Resource)
	}
	place, machines := "cloud "+full.Cloud, full.Resource
	if full.Zone != "" {
		place = fmt.Sprintf("zone %s of %s", full.Zone, place)
	}
	if full.Name != "" {
		machines += " of type " + full.Name
	}
	return v1alpha1.ReasonNoCapacity, fmt.Sprintf("%s is out of capacity: it has %d %s", place, full.Limit, machines)
}
