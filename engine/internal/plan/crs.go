package plan

import (
	"fmt"
	"strings"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/load"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
)

const autoCRS = "auto"

// workingCRS is the CRS that a pipeline's steps work in.
type workingCRS struct {
	*crs.CRS        // nil if there is none
	from     string // where it came from, for messages
	// unknown is set if there may be one, but a problem or a remote source hides it.
	unknown bool
	// measures are the places that need it to be projected.
	measures []measure
}

type measure struct {
	use string
	at  diag.Position
}

// lookUp gives nil for a code that is blank or, with an error, unknown.
func (s *scope) lookUp(code *step.CRSCode) *crs.CRS {
	found, seen := s.codes[code]
	if !seen && *code != "" {
		var err error
		if found, err = s.Env.Catalog.Lookup(string(*code)); err != nil {
			s.report(s.places.Of(code), err)
		}
		s.codes[code] = found
	}
	return found
}

func (s *scope) chooseWorkingCRS() {
	base := s.sources[string(s.job.Base)]
	use := func(code *step.CRSCode, from string) {
		found := s.lookUp(code)
		s.working = workingCRS{CRS: found, from: from, unknown: found == nil}
	}
	switch {
	case strings.EqualFold(string(s.job.WorkingCRS), autoCRS):
		s.chooseZone(base)
	case s.job.WorkingCRS != "":
		use(&s.job.WorkingCRS, "`working_crs`")
	case base == nil:
		s.working.unknown = true
	case base.CRS != "":
		use(&base.CRS, fmt.Sprintf("the `crs` of source %q", base.ID))
	case len(s.job.Layers) > 0 && s.job.Layers[0].CRS != "":
		use(&s.job.Layers[0].CRS, "the `crs` of the first layer")
	case base.open().Source == nil && (base.format == nil || !base.format.LonLat || s.pointMaker() != nil):
		s.working.unknown = true
	case base.open().Source == nil:
		use(new(step.CRSCode(crs.LonLat)), base.uri)
	case base.open().Schema.Geometry() >= 0:
		s.working = workingCRS{CRS: base.open().Source.CRS, from: base.uri}
	case s.pointMaker() != nil:
		entry := s.pointMaker()
		use(entry.Keys.(step.PointMaker).PointCRS(), "the `crs` of step "+entry.Type)
	}
}

// pointMaker is the first step that gives rows points; nil if there is none.
func (s *scope) pointMaker() *config.Step {
	for i := range s.job.Steps {
		if _, ok := s.job.Steps[i].Keys.(step.PointMaker); ok {
			return &s.job.Steps[i]
		}
	}
	return nil
}

func (s *scope) chooseZone(base *source) {
	s.working = workingCRS{from: "`working_crs: auto`", unknown: true}
	if base == nil || base.open().Source == nil {
		return
	}
	zone, err := s.zoneOf(base)
	if err == nil {
		s.working.CRS, err = s.Env.Catalog.Lookup(zone)
	}
	if s.working.unknown = err != nil; err != nil {
		s.report(s.places.Of(&s.job.WorkingCRS), fmt.Errorf("`working_crs: auto` finds no zone for source %q: %w", base.ID, err))
	}
}

// zoneOf is the code of the UTM zone at the centre of a source, which it reads.
func (s *scope) zoneOf(src *source) (string, error) {
	if src.open().once {
		return "", diag.Errorf("supplied rows can be read only once").Hintf("name the working CRS")
	}
	var keep load.Condition
	if rows := s.names[src.ID](); rows != src.open() && !rows.Schema.Partial {
		keep = (&planner{scope: s, node: rows}).Condition(rows.Schema, &src.Where, src.Where)
	}
	bounds, err := src.open().Source.LonLatBounds(s.worker, s.Env.Catalog, keep)
	return crs.UTMZone((bounds.MinX+bounds.MaxX)/2, (bounds.MinY+bounds.MaxY)/2), err
}

// reportDegrees refuses, in one message, all that would measure in degrees.
func (s *scope) reportDegrees() {
	if len(s.working.measures) == 0 || s.working.CRS == nil || !s.working.IsGeographic() {
		return
	}
	var uses []string
	for _, m := range s.working.measures {
		uses = append(uses, fmt.Sprintf("%s (line %d)", m.use, m.at.Line))
	}
	problem := s.report(s.working.measures[0].at, diag.Errorf("%s would measure in degrees: the working CRS is %s, from %s",
		strings.Join(uses, ", "), s.working.CRS, s.working.from))
	problem.Hintf("set `working_crs` to a projected CRS, or to auto")
	if base := s.sources[string(s.job.Base)]; base != nil && base.open().Source != nil {
		if base.open().Source.CRS == nil {
			base.open().Source.CRS = s.working.CRS
		}
		if zone, err := s.zoneOf(base); err == nil {
			problem.Hintf("set `working_crs` to a projected CRS, such as %s, the UTM zone that auto would pick", zone)
		}
	}
}

// WorkingCRS implements [step.Planner].
func (p *planner) WorkingCRS() *crs.CRS { return p.working.CRS }

// CRS implements [step.Planner].
func (p *planner) CRS(code *step.CRSCode) *crs.CRS { return p.lookUp(code) }

// Projected implements [step.Planner].
func (p *planner) Projected(key any, use string) {
	m := measure{use, p.position(key)}
	for _, other := range p.working.measures {
		if other == m {
			return
		}
	}
	p.working.measures = append(p.working.measures, m)
}

// Transformer implements [step.Planner].
func (p *planner) Transformer(key any, from, to *crs.CRS) *crs.Transformer {
	switch {
	case from == nil && to == nil:
	case from == nil || to == nil:
		if p.working.CRS == nil && !p.working.unknown {
			p.Errorf(key, "%s needs to reproject, but source %q has no CRS", p.node.Label, p.job.Base).
				Hintf("set that source's `crs`, or the pipeline's `working_crs`")
		}
	case !p.Env.Catalog.Equivalent(from, to):
		transformer, err := p.Env.Catalog.Transformer(from, to)
		if err != nil {
			p.Errorf(key, "%w", err)
		}
		return transformer
	}
	return nil
}
