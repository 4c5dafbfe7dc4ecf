package main

import (
	"os"
	"strings"
	"testing"
)

func TestOnlyRealChecksumsAreWritten(t *testing.T) {
	source, err := os.ReadFile("../../plugins.yaml")
	if err != nil {
		t.Fatal(err)
	}
	sum := strings.Repeat("ab", 32)
	checksums := sum + "  kubectl-nodefit_v1.2.3_windows_arm64.zip\n"

	filled, err := fill(string(source), checksums, "v1.2.3", true)
	if text := string(filled); err != nil || strings.Count(text, "sha256:") != 1 || !strings.Contains(text, "sha256: "+sum) ||
		!strings.Contains(text, "version: v1.2.3") || !strings.Contains(text, "bin: kubectl-nodefit.exe") {
		t.Errorf("got %v:\n%s", err, text)
	}
	for _, c := range []struct {
		tag     string
		partial bool
		want    string
	}{
		{"v1.2.3", false, "linux_amd64.tar.gz has no checksum"},
		{"v1.2.4", true, "no platform"},
		{"1.2.3", true, "a tag like v1.2.3"},
	} {
		if _, err := fill(string(source), checksums, c.tag, c.partial); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
