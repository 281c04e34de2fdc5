package views

import (
	"fmt"
	"strings"

	"decort-console/internal/display"
)

// The picture has a fixed width and grows downwards, so that text keeps its size however many members a network has.
const (
	pictureWidth = 1040
	cardHeight   = 44
	memberWidth  = 228
	networkWidth = 400
	cardGap      = 14
	rowPitch     = cardHeight + 20
	// A network's spine hangs this far from its left edge, and what is in it is indented past the spine.
	spineInset = 18
	indent     = 36
	// letterWidth is enough for a wide system font at the cards' size.
	letterWidth = 7.4
)

// A picture is a topology with its places worked out.
type picture struct {
	cards  []card
	wires  strings.Builder
	height int
}

type card struct {
	display.TopologyItem
	x, y, width int
	network     bool
}

func layOut(segments []display.TopologyNetwork) *picture {
	p := &picture{height: 1}
	for _, segment := range segments {
		p.add(segment, 1)
		p.height += cardGap
	}
	return p
}

// add draws a network's card, a bus for each row of its members, and the networks below it, all wired to its spine.
func (p *picture) add(segment display.TopologyNetwork, left int) {
	p.cards = append(p.cards,
		card{TopologyItem: segment.Place, x: left, y: p.height, width: networkWidth, network: true})
	spine, top := left+spineInset, p.height+cardHeight
	bottom := top
	p.height += rowPitch

	perRow := (pictureWidth - left - indent + cardGap) / (memberWidth + cardGap)
	for i, member := range segment.Members {
		x, y := left+indent+i%perRow*(memberWidth+cardGap), p.height+i/perRow*rowPitch
		p.cards = append(p.cards, card{TopologyItem: member, x: x, y: y, width: memberWidth})
		bottom = y - (rowPitch-cardHeight)/2
		fmt.Fprintf(&p.wires, "M%d %dH%dV%d", spine, bottom, x+spineInset, y)
	}
	p.height += (len(segment.Members) + perRow - 1) / perRow * rowPitch

	for _, below := range segment.Below {
		bottom = p.height + cardHeight/2
		fmt.Fprintf(&p.wires, "M%d %dh%d", spine, bottom, indent-spineInset)
		p.add(below, left+indent)
	}
	fmt.Fprintf(&p.wires, "M%d %dV%d", spine, top, bottom)
}

// fit cuts a text to a width, as SVG neither wraps nor shortens it.
func fit(text string, width int) string {
	if letters, room := []rune(text), int(float64(width)/letterWidth); len(letters) > room {
		return string(letters[:max(room, 1)-1]) + "…"
	}
	return text
}
