package terraform

import "decort-console/internal/decort"

func (f *file) disk(d decort.Disk) {
	if !f.settled("Disk", d.Object) {
		return
	}
	r := f.addObject(diskKind, d.Object)
	r.holdsData = true
	r.text("disk_name", d.Name)
	r.textIfAny("desc", d.Description)
	r.id("account_id", d.AccountID)
	if f.provider.storagePolicies {
		f.storagePolicy(r)
	} else {
		r.id("gid", d.GID)
		r.text("type", string(d.Type))
	}
	r.number("size_max", d.SizeGB)
	r.numberIfAny("sep_id", int(d.SepID))
	r.textIfAny("pool", d.Pool)
	if d.Shareable {
		r.flag("shareable", true)
	}
	if d.Limits != decort.DefaultIOLimits && d.Limits != (decort.IOLimits{}) {
		ioLimits(r.block("iotune"), d.Limits)
	}
	r.lifecycle()
}

func ioLimits(b body, l decort.IOLimits) {
	b.numberIfAny("total_iops_sec", l.TotalIOPS)
	b.numberIfAny("read_iops_sec", l.ReadIOPS)
	b.numberIfAny("write_iops_sec", l.WriteIOPS)
	b.numberIfAny("total_bytes_sec", l.TotalBytes)
	b.numberIfAny("read_bytes_sec", l.ReadBytes)
	b.numberIfAny("write_bytes_sec", l.WriteBytes)
	b.numberIfAny("total_iops_sec_max", l.BurstTotalIOPS)
	b.numberIfAny("read_iops_sec_max", l.BurstReadIOPS)
	b.numberIfAny("write_iops_sec_max", l.BurstWriteIOPS)
	b.numberIfAny("total_bytes_sec_max", l.BurstTotalBytes)
	b.numberIfAny("read_bytes_sec_max", l.BurstReadBytes)
	b.numberIfAny("write_bytes_sec_max", l.BurstWriteBytes)
	b.numberIfAny("size_iops_sec", l.OperationBytes)
}
