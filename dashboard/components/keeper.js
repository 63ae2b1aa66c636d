// Hands the tab its copy of the visit.
export default function ({ data }) {
  keep(data);
}
