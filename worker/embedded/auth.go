package embedded

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/rpc/encryption"
)

// bearerToken guards the frontend: whoever sends it is an administrator.
type bearerToken string

func (t bearerToken) GetClaims(info *authorization.AuthInfo) (*authorization.Claims, error) {
	scheme, token, _ := strings.Cut(info.AuthToken, " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(t)) != 1 {
		return nil, serviceerror.NewPermissionDenied("wrong token", "")
	}
	return &authorization.Claims{Subject: "bdx", System: authorization.RoleAdmin}, nil
}

// newInternodeTLS guards the other services' ports, which check no token, with
// mutual TLS under a certificate that exists only in this process.
func newInternodeTLS() (encryption.TLSConfigProvider, error) {
	const name = "temporal.bdx.internal"
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	// Valid at any time, so that a change of the clock cannot stop the server.
	template := &x509.Certificate{
		DNSNames:  []string{name},
		NotBefore: time.Unix(0, 0),
		NotAfter:  time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	mutual := &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		ServerName:   name,
		RootCAs:      trusted,
		ClientCAs:    trusted,
		ClientAuth:   tls.RequireAndVerifyClientCert,
		MinVersion:   tls.VersionTLS13,
	}
	return &encryption.FixedTLSConfigProvider{InternodeServerConfig: mutual, InternodeClientConfig: mutual}, nil
}
