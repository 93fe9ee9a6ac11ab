package store

import "bdx/models"

// Receipt returns what came of the request with the given key, or NotFound.
func (r Reader) Receipt(key string) (models.Receipt, error) {
	return take[models.Receipt](r.db.Where("request_key = ?", key), "no request had the key %.40q", key)
}

// RunReceipt returns the receipt of a run, or NotFound.
func (r Reader) RunReceipt(missionID string, number int) (models.Receipt, error) {
	return take[models.Receipt](r.db.Where("mission_id = ? AND run_number = ?", missionID, number), "agent %.40q has no run %d", missionID, number)
}

// AddReceipt stores the receipt of a key that has none.
func (tx *Tx) AddReceipt(receipt models.Receipt) error { return tx.db.Create(&receipt).Error }
