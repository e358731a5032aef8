package event

// Image is a screenshot that is kept with the run.
type Image struct {
	// Name is the file's name in the run's folder of screenshots.
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}
