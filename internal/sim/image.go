package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	driverX86       = "KVM_X86"
	driverStateless = "SVA_KVM_X86"
	driverPPC       = "KVM_PPC"
	archPPC         = "PPC64_LE"
	archX86         = "X86_64"
	imageCD         = "cdrom"
	techAllocated   = "ALLOCATED"
)

func init() {
	read(both, "image/list", `architecture bootable:bool by_id:int hotResize:bool imageSize:int name pool
		public:bool sepId:int sepName status typeImage page:int size:int`, listImages)
	read(both, "image/get", "imageId!:int u.show_all:bool", getImage)
}

// An Image is what a boot disk is made from, or a CD.
type Image struct {
	Record
	// Account owns a private image, and is nil for a public one.
	Account   *Account
	Type      string // linux, windows, other or cdrom
	BootType  string
	Size      int // GB
	Pool      Pool
	HotResize bool
	Drivers   []string
	Username  string
	// Architecture is X86_64 if empty.
	Architecture string
	Password     string
	// Source is where it was downloaded from, if it was.
	Source ImageSource
	// Target is what a virtual image points at, and is nil for any other.
	Target *Image
	// SharedWith are the accounts that may use a private image besides its owner.
	SharedWith []*Account
	// WithheldFrom are the stacks of its grid that do not have it.
	WithheldFrom []*Stack
	Unbootable   bool
	ComputeCI    int
}

// An ImageSource is a URL and the credentials for it.
type ImageSource struct{ URL, Username, Password string }

// Image finds the latest image with that name.
func (cloud *Cloud) Image(name string) *Image { return latest(&cloud.Images, name) }

func (i *Image) arch() string { return cmp.Or(i.Architecture, archX86) }

func (i *Image) rightOf(user *User) Right {
	if i.Account == nil {
		return RightRead
	}
	if len(i.SharedWith) > 0 {
		return max(i.Account.rightOf(user), Sharing(i.SharedWith).rightOf(user))
	}
	return i.Account.rightOf(user)
}

// imageFor finds an image that the account can use now. A virtual one gives its target.
func (cloud *Cloud) imageFor(account *Account, id int) (*Image, error) {
	image := cloud.Images.Get(id)
	if image == nil || image.Account != nil && image.Account != account && !slices.Contains(image.SharedWith, account) {
		return nil, missing("image", id)
	}
	if image.Target != nil {
		return image.Target, cmp.Or(image.checkStatus(), image.Target.checkStatus())
	}
	return image, image.checkStatus()
}

func listImages(c *call) (any, error) {
	return pagedShaped(c, c.Images.Where(func(i *Image) bool {
		return c.sees(i) && (c.broker || i.Status != statusDisabled) && c.wantsStatus(i.Status, "") &&
			c.wantsID("by_id", i.ID) && c.wantsPart("name", i.Name) && c.wantsExactly("architecture", i.arch()) &&
			c.wantsFlag("bootable", !i.Unbootable) && c.wantsFlag("hotResize", i.HotResize) &&
			c.wantsFlag("public", i.Account == nil) &&
			c.wantsID("imageSize", i.Size) && c.wantsExactly("typeImage", i.Type) && c.wantsPool(i.Pool)
	}), (*Image).userItem, c.adminImage), nil
}

func (c *call) wantsPool(p Pool) bool {
	return c.wantsID("sepId", p.SEP.ID) && c.wantsPart("sepName", p.SEP.Name) && c.wantsExactly("pool", p.Name)
}

func getImage(c *call) (any, error) {
	image, err := lookupDiscreetly(c, &c.Images, "image", c.int("imageId"), RightRead)
	if err != nil {
		return nil, err
	}
	if !c.broker && image.Status != statusCreated && !c.bool("show_all") {
		return nil, missing("image", image.ID)
	}
	return shaped(c, image, (*Image).wire, c.adminImage), nil
}

type imageBaseWire struct {
	identityWire
	AccountID    int      `json:"accountId"`
	Architecture string   `json:"architecture"`
	BootType     string   `json:"bootType"`
	Bootable     bool     `json:"bootable"`
	Desc         string   `json:"desc"`
	Drivers      []string `json:"drivers"`
	HotResize    bool     `json:"hotResize"`
	LinkTo       int      `json:"linkTo"`
	Pool         string   `json:"pool"`
	SEPID        int      `json:"sepId"`
	Size         int      `json:"size"`
	Type         string   `json:"type"`
	Username     string   `json:"username"`
}

func (i *Image) base() imageBaseWire {
	return imageBaseWire{
		identityWire: i.identity(), AccountID: idOf(i.Account), Architecture: i.arch(), BootType: i.BootType,
		Bootable: !i.Unbootable,
		Desc:     i.Description, Drivers: listOf(i.Drivers), HotResize: i.HotResize, Pool: i.Pool.Name,
		SEPID:  i.Pool.SEP.ID,
		LinkTo: idOf(i.Target), Size: i.Size, Type: i.Type, Username: i.Username,
	}
}

type userImageItemWire struct {
	imageBaseWire
	CDROM   bool `json:"cdrom"`
	Virtual bool `json:"virtual"`
}

func (i *Image) userItem() userImageItemWire {
	return userImageItemWire{imageBaseWire: i.base(), CDROM: i.Type == imageCD, Virtual: i.Target != nil}
}

type imageWire struct {
	imageBaseWire
	placeWire
	CKey          string    `json:"_ckey"`
	UNCPath       string    `json:"UNCPath"`
	ACL           emptyList `json:"acl"`
	ComputeciID   int       `json:"computeciId"`
	DeletedTime   int64     `json:"deletedTime"`
	Enabled       bool      `json:"enabled"`
	History       emptyList `json:"history"`
	LastModified  int64     `json:"lastModified"`
	Password      string    `json:"password"`
	PresentTo     emptyList `json:"presentTo"`
	ProviderName  string    `json:"provider_name"`
	PurgeAttempts int       `json:"purgeAttempts"`
	ResID         string    `json:"resId"`
	RescueCD      bool      `json:"rescuecd"`
	SharedWith    []int     `json:"sharedWith"`
	TechStatus    string    `json:"techStatus"`
	Version       string    `json:"version"`
}

func (i *Image) wire() imageWire {
	return imageWire{
		imageBaseWire: i.base(), placeWire: i.placeIn(i.Pool.SEP.Grid), DeletedTime: unix(i.Deleted.At),
		Enabled: i.Status == statusCreated, LastModified: unix(i.Updated.At),
		Password: cmp.Or(i.Password, secretOf("image", i.ID)),
		ResID:    guidOf("image", i.ID), TechStatus: techAllocated, SharedWith: ids(i.SharedWith),
		ComputeciID: i.ComputeCI,
	}
}

type adminImageWire struct {
	imageWire
	*image42Wire
	Meta        [4]any `json:"_meta"`
	ReferenceID string `json:"referenceId"`
	ResName     string `json:"resName"`
	URL         string `json:"url"`
	Virtual     bool   `json:"virtual"`
}

type image42Wire struct {
	CDPresentedTo          emptyObject `json:"cdPresentedTo"`
	NetworkInterfaceNaming string      `json:"networkInterfaceNaming"`
	SnapshotID             string      `json:"snapshotId"`
}

func (c *call) adminImage(i *Image) adminImageWire {
	file := strings.ToLower(strings.ReplaceAll(i.Name, " ", "-"))
	return adminImageWire{
		imageWire: i.wire(), image42Wire: since42(c, image42Wire{NetworkInterfaceNaming: "ens"}),
		Meta:        model("image").Meta,
		ReferenceID: guidOf("image", i.ID), ResName: "templates/" + file, Virtual: i.Target != nil,
		URL: cmp.Or(i.Source.URL, "https://images.example.com/"+file),
	}
}

// AddImages adds n copies of the first image, named build-1 and on, and returns the ID of the last.
func (cloud *Cloud) AddImages(n int) (lastID int) {
	for i := range n {
		image := *cloud.Images.All()[0]
		image.Name = "build-" + strconv.Itoa(i+1)
		image.ID = cloud.Images.add(&image)
		lastID = image.ID
	}
	return lastID
}
