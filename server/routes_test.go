package server_test

// audience is whom a route admits.
type audience int

const (
	unguarded audience = iota // outside every check, Cloudflare Access included
	anyone
	signingIn // anyone who sends x-bdx-request
	readers
	members
	admins
	people         // a session of any role, and no token
	peopleAndOwner // those, and admin.token
)

// row says whom a route admits, and how to call it.
type row struct {
	admits audience
	// body may use the fixture's values, as $link or $password.
	body string
	// query starts with "?".
	query string
	// answers is the status that the first admitted caller gets, if the fixture
	// lacks what a success needs.
	answers int
	// notPage marks a route outside /api that answers strangers with 401, and not with the sign-in page.
	notPage bool
}

// routes has a row for every route. That of a GET stands for its HEAD too, and
// ANY for every method. A path's parameters are filled from fixture.values.
var routes = map[string]row{
	"GET /healthz":        {admits: unguarded},
	"GET /readyz":         {admits: unguarded},
	"GET /metrics":        {admits: readers, notPage: true},
	"ANY /temporal/*path": {admits: admins},

	"GET /debug/pprof/profile":   {admits: admins, notPage: true, query: "?seconds=1"},
	"GET /debug/pprof/heap":      {admits: admins, notPage: true},
	"GET /debug/pprof/goroutine": {admits: admins, notPage: true},

	"GET /console/plugins":                    {admits: admins},
	"GET /panels/:name":                       {admits: readers, answers: 404},
	"GET /panels/:name/frame":                 {admits: readers, answers: 404},
	"GET /api/console/plugins":                {admits: admins},
	"POST /api/console/plugins/:name/enable":  {admits: admins, answers: 404},
	"POST /api/console/plugins/:name/disable": {admits: admins, answers: 404},
	"DELETE /api/console/plugins/:name":       {admits: admins, answers: 404},
	"GET /api/mcp":                            {admits: readers, answers: 405},
	"POST /api/mcp":                           {admits: readers, body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"projects.list"}}`},

	"GET /api/console/machines":                {admits: admins},
	"POST /api/console/machines/:name/give-up": {admits: admins, answers: 404},

	"GET /static/:build/*file":          {admits: anyone},
	"GET /sign-in":                      {admits: anyone},
	"GET /welcome":                      {admits: anyone},
	"GET /live":                         {admits: readers, notPage: true, query: "?topic=missions"},
	"GET /":                             {admits: readers},
	"GET /ready":                        {admits: readers},
	"GET /search":                       {admits: readers},
	"GET /projects/:id":                 {admits: readers},
	"GET /projects/:id/file":            {admits: readers},
	"GET /projects/:id/issues/:issueId": {admits: readers},
	"GET /projects/:id/issues/:issueId/tackle":  {admits: readers},
	"GET /projects/:id/issues/:issueId/discuss": {admits: readers},
	"GET /missions":                         {admits: readers},
	"GET /missions/:requestId":              {admits: readers},
	"GET /missions/:requestId/turns":        {admits: readers},
	"GET /missions/:requestId/diff":         {admits: readers},
	"GET /missions/:requestId/diff/comment": {admits: readers, answers: 409},
	"GET /pages":                            {admits: readers},
	"GET /pages/*page":                      {admits: readers},
	"GET /history/:pageId":                  {admits: readers},
	"GET /calls":                            {admits: admins},
	"GET /calls/new":                        {admits: admins, query: "?page=notes"},
	"GET /calls/:callId":                    {admits: admins},
	"GET /console":                          {admits: admins},
	"GET /console/projects/:id/tackle-map":  {admits: admins},
	"GET /console/projects/:id/file-map":    {admits: admins},
	"GET /account":                          {admits: readers},
	"GET /console/users":                    {admits: admins},
	"GET /console/tokens":                   {admits: admins},
	"GET /console/audit":                    {admits: admins},

	"POST /api/auth/sign-in":                  {admits: signingIn, body: `{"name":"mel","password":"$password"}`},
	"POST /api/auth/link":                     {admits: signingIn, body: `{"secret":"$link"}`},
	"POST /api/auth/redeem":                   {admits: signingIn, body: `{"secret":"$link","name":"new","password":"$password"}`},
	"POST /api/auth/sign-out":                 {admits: people},
	"GET /api/account":                        {admits: readers},
	"PUT /api/account/password":               {admits: people, body: `{"current":"$password","password":"$password"}`},
	"DELETE /api/account/sessions/:sessionId": {admits: people},
	"GET /api/pages":                          {admits: readers},
	"POST /api/pages":                         {admits: members, body: `{"name":"new"}`},
	"GET /api/pages/:pageId":                  {admits: readers},
	"DELETE /api/pages/:pageId":               {admits: admins, answers: 409},
	"PUT /api/pages/:pageId/metadata":         {admits: admins, body: `{"fs":{"path":"/srv/app"}}`},
	"POST /api/pages/:pageId/edits":           {admits: members, body: `{"op":"insert","text":"[ ] A thing"}`},
	"GET /api/pages/:pageId/history":          {admits: readers},
	"GET /api/tools":                          {admits: readers},
	"GET /api/calls":                          {admits: admins},
	"POST /api/calls":                         {admits: admins, body: `{"tool":"code.result.file","input":{"page":"notes","title":"A result"}}`},
	"GET /api/calls/:callId":                  {admits: admins},
	"POST /api/calls/:callId/cancel":          {admits: admins},
	"GET /api/openapi.json":                   {admits: readers},
	"GET /api/status":                         {admits: readers},

	"GET /api/projects":                     {admits: readers},
	"GET /api/projects/:id/issues":          {admits: readers},
	"GET /api/projects/:id/issues/:issueId": {admits: readers},
	"GET /api/projects/:id/activity":        {admits: readers},
	"GET /api/locate":                       {admits: readers, query: "?id=app-1"},
	"GET /api/ready":                        {admits: readers},

	"GET /api/needs":                                       {admits: readers},
	"POST /api/notices/:noticeId/dismiss":                  {admits: admins, answers: 404},
	"POST /api/projects/:id/dispatch/:requestId/dismiss":   {admits: members},
	"GET /api/missions":                                    {admits: readers},
	"GET /api/missions/:requestId":                         {admits: readers},
	"POST /api/projects/:id/dispatch":                      {admits: members, body: `{"operation":"file","notes":"n","idempotency_key":"key-00002"}`},
	"GET /api/projects/:id/dispatch/:requestId":            {admits: readers},
	"GET /api/projects/:id/dispatch/:requestId/turns":      {admits: readers},
	"GET /api/projects/:id/dispatch/:requestId/diff":       {admits: readers},
	"GET /api/projects/:id/dispatch/:requestId/stream":     {admits: readers},
	"POST /api/projects/:id/dispatch/:requestId/cancel":    {admits: members},
	"POST /api/projects/:id/dispatch/:requestId/follow-up": {admits: members, body: `{"text":"More."}`},
	"POST /api/projects/:id/dispatch/:requestId/retry":     {admits: members},

	"GET /api/approvals":                      {admits: members},
	"POST /api/approvals/:approvalId/approve": {admits: admins},
	"POST /api/approvals/:approvalId/deny":    {admits: admins},

	"POST /api/chat/codes":           {admits: peopleAndOwner},
	"GET /api/chat/links":            {admits: readers},
	"DELETE /api/chat/links/:linkId": {admits: readers, answers: 404},
	"GET /api/console/inbound":       {admits: admins},

	"GET /api/console":                            {admits: admins},
	"PUT /api/console/dispatch":                   {admits: admins, body: `{"armed":false}`},
	"PUT /api/console/projects/:id/allow":         {admits: admins, body: `{"file":true,"tackle":false}`},
	"PUT /api/console/projects/:id/provider":      {admits: admins, body: `{"provider":"webhook"}`},
	"PUT /api/console/projects/:id/tackle-map":    {admits: admins, body: `{"url":"https://github.com/acme/app"}`},
	"DELETE /api/console/projects/:id/tackle-map": {admits: admins},
	"PUT /api/console/projects/:id/file-map":      {admits: admins, body: `{"url":"https://github.com/acme/app"}`},
	"DELETE /api/console/projects/:id/file-map":   {admits: admins},

	"GET /console/integrations":                        {admits: admins},
	"GET /console/integrations/slack/install":          {admits: admins, answers: 409},
	"GET /console/integrations/slack/callback":         {admits: admins, answers: 409},
	"GET /api/console/integrations":                    {admits: admins},
	"PUT /api/console/digest":                          {admits: admins, body: `{"day":"daily","time":"08:30"}`},
	"POST /api/console/channels":                       {admits: admins, body: `{"name":"Builds","service":"slack","target":"#builds"}`},
	"PUT /api/console/channels/:channelId":             {admits: admins, answers: 404},
	"DELETE /api/console/channels/:channelId":          {admits: admins, answers: 404},
	"POST /api/console/channels/:channelId/test":       {admits: admins, answers: 404},
	"POST /api/console/deliveries/resend":              {admits: admins},
	"POST /api/console/deliveries/:deliveryId/resend":  {admits: admins, answers: 404},
	"POST /api/console/deliveries/:deliveryId/dismiss": {admits: admins, answers: 404},
	"PUT /api/console/secrets/:name":                   {admits: admins, body: `{"value":"a secret for tests"}`, answers: 404},
	"DELETE /api/console/secrets/:name":                {admits: admins, answers: 404},

	"GET /terminals":                          {admits: admins},
	"GET /terminals/:terminalId":              {admits: admins},
	"GET /api/terminals":                      {admits: admins},
	"POST /api/terminals":                     {admits: admins, body: `{"dir":"/srv"}`},
	"GET /api/terminals/:terminalId":          {admits: admins},
	"POST /api/terminals/:terminalId/kill":    {admits: admins},
	"POST /api/terminals/:terminalId/respawn": {admits: admins},
	"GET /api/terminals/:terminalId/socket":   {admits: admins, answers: 400},
	"GET /api/hosts/:name/relay":              {admits: admins, answers: 400},

	"GET /autopilots":                          {admits: readers},
	"GET /autopilots/:autopilotId":             {admits: readers},
	"GET /projects/:id/autopilot":              {admits: readers},
	"POST /api/projects/:id/autopilot":         {admits: admins, body: `{"label":"ui","usd":5}`, answers: 409},
	"POST /api/projects/:id/autopilot/plan":    {admits: readers},
	"GET /api/autopilots":                      {admits: readers},
	"GET /api/autopilots/:autopilotId":         {admits: readers},
	"POST /api/autopilots/:autopilotId/pause":  {admits: members},
	"POST /api/autopilots/:autopilotId/resume": {admits: admins},
	"POST /api/autopilots/:autopilotId/stop":   {admits: members},
	"GET /api/budgets/:id":                     {admits: readers},
	"PUT /api/budgets/:id":                     {admits: admins, body: `{"usd":5}`},

	"GET /api/console/users":                  {admits: admins},
	"PUT /api/console/users/:name/role":       {admits: admins, body: `{"role":"admin"}`},
	"DELETE /api/console/users/:name":         {admits: admins},
	"POST /api/console/invitations":           {admits: admins, body: `{"role":"member"}`},
	"DELETE /api/console/invitations/:linkId": {admits: admins},
	"POST /api/console/links":                 {admits: admins, body: `{"name":"mel"}`},
	"GET /api/console/tokens":                 {admits: admins},
	"POST /api/console/tokens":                {admits: admins, body: `{"name":"ci","scope":"read"}`},
	"DELETE /api/console/tokens/:name":        {admits: admins},
	"GET /api/console/audit":                  {admits: admins},
}
