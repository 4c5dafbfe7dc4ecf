package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyOnALongRunAndIsErased(t *testing.T) {
	for _, c := range []struct {
		lasts        time.Duration
		status, want string
	}{
		{900 * time.Millisecond, "Reading", ""},
		{5 * time.Second, "", ""},
		{1100 * time.Millisecond, "Reading", eraseLine + "Reading (1s)" + eraseLine},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			done := showProgress(&out, time.Now(), func() string { return c.status })
			time.Sleep(c.lasts)
			if done(); out.String() != c.want {
				t.Errorf("after %s: got %q, want %q", c.lasts, &out, c.want)
			}
		})
	}
}
