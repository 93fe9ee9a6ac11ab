package store

import (
	"golang.org/x/sys/unix"

	"bdx/models"
)

// Disk is the file system of a data folder. New work stops short of filling it,
// so that the work in progress has room to end. Its zero value is never full.
type Disk struct {
	Dir        string
	ReserveMiB int
}

// Free returns how many bytes can still be written.
func (d Disk) Free() (uint64, error) {
	var fs unix.Statfs_t
	err := unix.Statfs(d.Dir, &fs)
	return fs.Bavail * uint64(fs.Bsize), err
}

// Check returns Unavailable while no more than the reserve is free. A disk that
// cannot be measured is left to fail the write itself.
func (d Disk) Check() error {
	if free, err := d.Free(); err != nil || free > uint64(d.ReserveMiB)<<20 {
		return nil
	}
	return models.Errorf(models.Unavailable,
		"the disk of bdx's data folder is full, or within %d MiB of it; bdx takes new work again once there is room", d.ReserveMiB)
}
