package embedded

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/temporalio/ui-server/v2/server/api"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

const (
	uiPath = "/temporal"
	// uiPolicy takes the hash of the page's one inline script.
	uiPolicy = "default-src 'self'; script-src 'self' 'sha256-%s'; style-src 'self' 'unsafe-inline'; " +
		"img-src 'self' data:; font-src 'self' data:; manifest-src data:; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
	// maxMessage bounds a request to the UI and a page of history from Temporal.
	maxMessage = 64 << 20
)

var (
	inlineScript = regexp.MustCompile(`(?s)<script>(.*?)</script>`)
	policyTag    = regexp.MustCompile(`<meta http-equiv="content-security-policy"[^>]*>`)
)

// UI returns the Temporal Web UI, to be mounted at /temporal/ with that prefix
// left on. It acts with the token, over TLS unless secure is nil, so
// the caller must admit only admins.
//
// The UI's own server offers nothing but a port of its own, so its routes are
// assembled here. Forged requests are told by their origin rather than by its
// CSRF cookie, which makes the buttons work over http and https alike.
func UI(temporalAddress, namespace, token string, secure *tls.Config) (http.Handler, error) {
	settings, err := config.NewConfigProviderWithRefresh(&config.Config{DefaultNamespace: namespace, DisableNewsFetch: true})
	if err != nil {
		return nil, err
	}
	router := echo.New()
	if err := addPages(router, settings); err != nil {
		return nil, fmt.Errorf("load the Temporal UI: %w", err)
	}
	transport := insecure.NewCredentials()
	if secure != nil {
		transport = credentials.NewTLS(secure)
	}
	conn, err := grpc.NewClient(temporalAddress,
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		grpc.WithUnaryInterceptor(sendOnlyToken(namespace, token)),
	)
	if err != nil {
		return nil, err
	}
	v1 := router.Group("/api/v1")
	v1.GET("/settings", api.GetSettings(settings))
	v1.GET("/ui-extensions", api.GetUIExtensions(settings, nil))
	v1.GET(api.WorkflowRawHistoryUrl, api.WorkflowRawHistoryHandler(workflowservice.NewWorkflowServiceClient(conn)))
	v1.Any("/*", api.TemporalAPIHandler(settings, nil, conn))

	handler := http.MaxBytesHandler(http.StripPrefix(uiPath, router), maxMessage)
	return http.NewCrossOriginProtection().Handler(handler), nil
}

// sendOnlyToken replaces the headers that the UI forwards, which hold the
// visitor's own credentials, with Temporal's token.
func sendOnlyToken(namespace, token string) grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		headers := metadata.Pairs("temporal-namespace", namespace) // by which Temporal Cloud routes
		if token != "" {
			headers.Set("authorization", "Bearer "+token)
		}
		return invoke(metadata.NewOutgoingContext(ctx, headers), method, req, reply, conn, opts...)
	}
}

// addPages serves the UI's files. Moving its page under uiPath changes the
// inline script, so the page gets a new content security policy to match.
func addPages(router *echo.Echo, settings *config.ConfigProviderWithRefresh) error {
	assets, err := ui.Assets()
	if err != nil {
		return err
	}
	if assets, err = fs.Sub(assets, "local"); err != nil {
		return err
	}
	if err := route.SetUIRoutes(router, "", assets, settings); err != nil {
		return err
	}
	route.SetRenderRoute(router, "/")

	original, err := fs.ReadFile(assets, "index.html")
	if err != nil {
		return err
	}
	page := strings.NewReplacer(`base: ""`, `base: "`+uiPath+`"`, `"/_app/`, `"`+uiPath+`/_app/`).
		Replace(policyTag.ReplaceAllString(string(original), ""))
	script := inlineScript.FindStringSubmatch(page)
	if script == nil {
		return errors.New("its page has no start script")
	}
	hash := sha256.Sum256([]byte(script[1]))
	policy := fmt.Sprintf(uiPolicy, base64.StdEncoding.EncodeToString(hash[:]))
	router.GET("/*", func(c echo.Context) error {
		c.Response().Header().Set("Content-Security-Policy", policy)
		return c.HTML(http.StatusOK, page)
	})
	return nil
}
