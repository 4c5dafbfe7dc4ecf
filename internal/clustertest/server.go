package clustertest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Live runs a command against a server that holds the cluster, for what differs from a dump.
func (c *Cluster) Live(args ...string) Outcome {
	c.t.Helper()
	var all unstructured.UnstructuredList
	if err := all.UnmarshalJSON(c.List()); err != nil {
		c.t.Fatalf("%v", err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", Now.Format(http.TimeFormat))
		listed := unstructured.UnstructuredList{}
		for _, item := range all.Items {
			resource, _ := meta.UnsafeGuessKindToResource(item.GroupVersionKind())
			if strings.HasSuffix(r.URL.Path, path.Join(item.GetNamespace(), resource.Resource, item.GetName())) {
				_ = json.NewEncoder(w).Encode(&item)
				return
			}
			if path.Base(r.URL.Path) == resource.Resource {
				listed.Items = append(listed.Items, item)
			}
		}
		if !r.URL.Query().Has("limit") {
			http.NotFound(w, r)
			return
		}
		listed.SetKind("List")
		_ = json.NewEncoder(w).Encode(&listed)
	}))
	defer server.Close()

	return Run(c.t, nil, slices.Concat(args, []string{"--kubeconfig", os.DevNull, "--server", server.URL})...)
}
