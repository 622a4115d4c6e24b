package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/backlot-testbed/backlot/internal/folder"
	"github.com/backlot-testbed/backlot/internal/ipam"
)

// The names of the key pairs. Each is NAME.crt and NAME.key.
const (
	clusterCA        = "ca"
	serving          = "apiserver"
	frontProxyCA     = "front-proxy-ca"
	frontProxyClient = "front-proxy-client"
	serviceAccounts  = "service-accounts"

	adminTokenFile = "admin.token"
)

const certLifetime = 100 * 365 * 24 * time.Hour

// keys is a cluster's directory of credentials. All keys are ECDSA, since RSA keys take long to make.
type keys struct {
	dir        string
	caPEM      []byte
	adminToken string
}

func (k keys) cert(name string) string { return filepath.Join(k.dir, name+".crt") }
func (k keys) key(name string) string  { return filepath.Join(k.dir, name+".key") }

func ensureKeys(dir string) (keys, error) {
	k := keys{dir: dir}
	// The token is written last, so it vouches for the rest.
	tokenPath := filepath.Join(dir, adminTokenFile)
	token, err := os.ReadFile(tokenPath)
	if errors.Is(err, fs.ErrNotExist) {
		token = []byte(rand.Text())
		if err = k.generate(); err == nil {
			err = folder.WriteFile(tokenPath, token)
		}
	}
	if err != nil {
		return k, err
	}
	k.adminToken = string(token)
	k.caPEM, err = os.ReadFile(k.cert(clusterCA))
	return k, err
}

type keyPair struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

func (k keys) generate() error {
	if err := os.MkdirAll(k.dir, 0o700); err != nil {
		return err
	}
	authority := x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	pairs := map[string]keyPair{}
	for _, next := range []struct {
		name, issuer string
		template     x509.Certificate
	}{
		{clusterCA, clusterCA, authority},
		{frontProxyCA, frontProxyCA, authority},
		{serviceAccounts, serviceAccounts, x509.Certificate{}},
		{frontProxyClient, frontProxyCA, x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}},
		{serving, clusterCA, x509.Certificate{
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
			DNSNames:    []string{"localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"},
			IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), ipam.Services.Addr().Next().AsSlice()},
		}},
	} {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return err
		}
		template := &next.template
		template.Subject = pkix.Name{CommonName: next.name}
		template.KeyUsage |= x509.KeyUsageDigitalSignature
		template.NotBefore, template.NotAfter = time.Now().Add(-24*time.Hour), time.Now().Add(certLifetime)
		pairs[next.name] = keyPair{template, key}
		if pairs[next.name], err = k.issue(next.name, pairs[next.name], pairs[next.issuer]); err != nil {
			return err
		}
	}
	return nil
}

func (k keys) issue(name string, subject, issuer keyPair) (keyPair, error) {
	der, err := x509.CreateCertificate(rand.Reader, subject.cert, issuer.cert, subject.key.Public(), issuer.key)
	if err != nil {
		return subject, err
	}
	if subject.cert, err = x509.ParseCertificate(der); err != nil {
		return subject, err
	}
	certPEM, certErr := certutil.EncodeCertificates(subject.cert)
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(subject.key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return subject, err
	}
	return subject, errors.Join(folder.WriteFile(k.cert(name), certPEM), folder.WriteFile(k.key(name), keyPEM))
}

// WriteKubeconfig writes the admin's kubeconfig into the folder. It is the same at every start.
func (cp *ControlPlane) WriteKubeconfig() error {
	const name = "backlot"
	config := clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server: "https://" + cp.options.Listener.Addr().String(), CertificateAuthorityData: cp.keys.caPEM, DisableCompression: true,
		}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: cp.keys.adminToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
	// What the user has added, such as a namespace or more contexts, stays.
	if old, err := clientcmd.LoadFromFile(cp.options.Folder.Kubeconfig()); err == nil {
		old.Clusters[name], old.AuthInfos[name] = config.Clusters[name], config.AuthInfos[name]
		if old.Contexts[old.CurrentContext] != nil {
			config = *old
		}
	}
	data, err := clientcmd.Write(config)
	if err != nil {
		return err
	}
	return folder.WriteFile(cp.options.Folder.Kubeconfig(), data)
}
