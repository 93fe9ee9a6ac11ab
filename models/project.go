package models

// Project is a ledger, a repository or both.
type Project struct {
	ID   string
	Name string
	// Dir is the linked folder, or "" for a database found on a Dolt server.
	Dir string
	// DoltDatabase is the ledger's database, where it is known.
	DoltDatabase string
}
