package format

// Manifest is the file that marks a folder of parts as complete. It holds the
// pattern that their names, and no others in the folder, fit.
const Manifest = "_manifest"
