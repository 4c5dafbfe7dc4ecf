package lab

import (
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// ContextName is the one context in every kubeconfig of the lab.
const ContextName = "lab"

// Kubeconfig is the path of a kubeconfig that reaches the API server as the user.
func (c *Cluster) Kubeconfig(user User) string { return c.path(string(user) + ".kubeconfig") }

// WriteKubeconfig saves the server, certificate and token of config. With an altered
// [Cluster.RESTConfig], it points a program at a proxy or hands it a bad token.
func WriteKubeconfig(path string, config *rest.Config) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: ContextName,
		Contexts:       map[string]*clientcmdapi.Context{ContextName: {Cluster: ContextName, AuthInfo: ContextName}},
		Clusters:       map[string]*clientcmdapi.Cluster{ContextName: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{ContextName: {Token: config.BearerToken}},
	}, path)
}

func (c *Cluster) writeKubeconfigs() error {
	for user := range c.tokens {
		if err := WriteKubeconfig(c.Kubeconfig(user), c.RESTConfig(user)); err != nil {
			return err
		}
	}
	return nil
}
