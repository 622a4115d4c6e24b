package script

import (
	"fmt"
	"slices"
	"strings"
)

// id knows the numbers that the pod sets. Names are the image's, so it takes users other than root to have none.
func (sh *shell) id(args []string) int {
	uid, gid := sh.world.UID, sh.world.GID
	switch flag := strings.Join(args, " "); {
	case flag == "-u" && uid != nil:
		return sh.tell(fmt.Sprint(*uid), nil)
	case flag == "-g" && gid != nil:
		return sh.tell(fmt.Sprint(*gid), nil)
	case flag == "" && uid != nil && gid != nil && *uid != 0 && *gid != 0:
		groups := slices.Compact(slices.Sorted(slices.Values(append([]int64{*gid}, sh.world.Groups...))))
		return sh.tell(fmt.Sprintf("uid=%d gid=%d groups=%s", *uid, *gid, strings.ReplaceAll(strings.Trim(fmt.Sprint(groups), "[]"), " ", ",")), nil)
	default:
		return sh.refuse()
	}
}
