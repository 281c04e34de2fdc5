package decort

// IOLimits are how much a disk may do in a second. Zero is no limit.
// A total excludes the read and write limits of its kind.
type IOLimits struct {
	TotalIOPS       int `json:"total_iops_sec"`
	ReadIOPS        int `json:"read_iops_sec"`
	WriteIOPS       int `json:"write_iops_sec"`
	TotalBytes      int `json:"total_bytes_sec"`
	ReadBytes       int `json:"read_bytes_sec"`
	WriteBytes      int `json:"write_bytes_sec"`
	BurstTotalIOPS  int `json:"total_iops_sec_max"`
	BurstReadIOPS   int `json:"read_iops_sec_max"`
	BurstWriteIOPS  int `json:"write_iops_sec_max"`
	BurstTotalBytes int `json:"total_bytes_sec_max"`
	BurstReadBytes  int `json:"read_bytes_sec_max"`
	BurstWriteBytes int `json:"write_bytes_sec_max"`
	// OperationBytes is how many bytes count as one operation.
	OperationBytes int `json:"size_iops_sec"`
}

// DefaultIOLimits are those of a new disk.
var DefaultIOLimits = IOLimits{TotalIOPS: 2000}

// LimitDisk sends the whole set, zeros too, as the platform may not keep a limit that is left out.
func LimitDisk(id ID, l IOLimits) Call {
	return onDisk("limitIO", id).with(
		arg("total_iops_sec", l.TotalIOPS), arg("read_iops_sec", l.ReadIOPS), arg("write_iops_sec", l.WriteIOPS),
		arg("total_bytes_sec", l.TotalBytes), arg("read_bytes_sec", l.ReadBytes), arg("write_bytes_sec", l.WriteBytes),
		arg("total_iops_sec_max", l.BurstTotalIOPS), arg("read_iops_sec_max", l.BurstReadIOPS),
		arg("write_iops_sec_max", l.BurstWriteIOPS),
		arg("total_bytes_sec_max", l.BurstTotalBytes), arg("read_bytes_sec_max", l.BurstReadBytes),
		arg("write_bytes_sec_max", l.BurstWriteBytes),
		arg("size_iops_sec", l.OperationBytes))
}

// DiskLimited checks a disk's limits.
var DiskLimited = check("disk.limits", (*Client).Disk, func(d Disk, want IOLimits) bool { return d.Limits == want })
