package bridge

import (
	"context"

	"github.com/coder/acp-go-sdk"
)

// noWorkspace declines the protocol's optional services, which the bridge does
// not offer: an agent uses its own files and terminals, inside the sandbox.
type noWorkspace struct{}

var errNotOffered = acp.NewMethodNotFound("bdx offers no files, terminals or forms")

func (noWorkspace) CompleteElicitation(context.Context, acp.CompleteElicitationNotification) error {
	return errNotOffered
}

func (noWorkspace) CreateElicitation(context.Context, acp.CreateElicitationRequest) (none acp.CreateElicitationResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) ReadTextFile(context.Context, acp.ReadTextFileRequest) (none acp.ReadTextFileResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) WriteTextFile(context.Context, acp.WriteTextFileRequest) (none acp.WriteTextFileResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) CreateTerminal(context.Context, acp.CreateTerminalRequest) (none acp.CreateTerminalResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) KillTerminal(context.Context, acp.KillTerminalRequest) (none acp.KillTerminalResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) TerminalOutput(context.Context, acp.TerminalOutputRequest) (none acp.TerminalOutputResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) ReleaseTerminal(context.Context, acp.ReleaseTerminalRequest) (none acp.ReleaseTerminalResponse, _ error) {
	return none, errNotOffered
}

func (noWorkspace) WaitForTerminalExit(context.Context, acp.WaitForTerminalExitRequest) (none acp.WaitForTerminalExitResponse, _ error) {
	return none, errNotOffered
}
