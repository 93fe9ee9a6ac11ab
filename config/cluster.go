package config

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Temporal configures the workflow engine: the embedded one, unless Address is set.
type Temporal struct {
	Listen string `key:"listen" as:"address" default:"127.0.0.1:7233"`

	Address   string `key:"address" as:"address"`
	Namespace string `key:"namespace" default:"default"`
	// TLS, when auto, is on if any of the five settings after it is given.
	TLS        string `key:"tls" oneof:"auto true false" default:"auto"`
	ServerName string `key:"server_name"`
	CAFile     string `key:"ca_file" as:"path"`
	CertFile   string `key:"cert_file" as:"path"`
	Key        Secret `key:"key"`
	APIKey     Secret `key:"api_key"`
	UIURL      string `key:"ui_url" as:"url"`
}

// TLSConfig returns how to secure the connection to Address; nil for plain text.
func (t Temporal) TLSConfig() (*tls.Config, error) {
	named := t.ServerName != "" || t.CAFile != "" || t.CertFile != "" || t.Key.Configured()
	switch {
	case t.TLS == "false" && named:
		return nil, errors.New("BDX_TEMPORAL_TLS is false, but a certificate, key or server name is set; remove one or the other")
	case t.TLS == "false", t.TLS == "auto" && !named && !t.APIKey.Configured():
		return nil, nil
	case (t.CertFile != "") != t.Key.Configured():
		return nil, errors.New("mutual TLS needs both BDX_TEMPORAL_CERT_FILE and BDX_TEMPORAL_KEY_FILE")
	}
	secure := &tls.Config{ServerName: t.ServerName}
	if t.CAFile != "" {
		authorities, err := ReadText(t.CAFile)
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, fmt.Errorf("BDX_TEMPORAL_CA_FILE: %w", cmp.Or(err, errors.New("it holds no PEM certificate")))
		}
	}
	if t.CertFile != "" {
		cert, certErr := ReadText(t.CertFile)
		key, keyErr := t.Key.Value()
		pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
		if err := cmp.Or(certErr, keyErr, err); err != nil {
			return nil, fmt.Errorf("BDX_TEMPORAL_CERT_FILE and BDX_TEMPORAL_KEY_FILE: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}

// SecretsFolder returns where admin.token and the saved secrets are kept.
func (c *Config) SecretsFolder() string { return cmp.Or(c.SecretsDir, c.DataDir) }

// AdminTokenFile is the file in the SecretsFolder that holds the owner's token.
const AdminTokenFile = "admin.token"

// MachineFile is the file in a data folder that holds its name in a cluster.
const MachineFile = "machine"

var notInMachineName = regexp.MustCompile(`[^a-z0-9]+`)

// MachineName returns the name by which a cluster knows the data folder, making
// it on first use. It goes with the folder, as the clones and keepers do.
func MachineName(dataDir string) (string, error) {
	path := filepath.Join(dataDir, MachineFile)
	name, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		host, _ := os.Hostname() // the name is unique without it
		host, _, _ = strings.Cut(host, ".")
		name = notInMachineName.ReplaceAllString(strings.ToLower(fmt.Sprintf("%.20s-%.6s", cmp.Or(host, "machine"), rand.Text())), "-")
		err = publish(path, name+"\n", os.Link)
	}
	if name = strings.TrimSpace(name); err == nil && name == "" {
		err = errors.New("it is empty; put back the name that `bdx machines` shows")
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return name, nil
}
