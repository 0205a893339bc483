import type { VNode } from "preact";

const PATHS = {
  overview: "M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z",
  records: "M5 3h10v14l-5-3.5L5 17z",
  check: "M3.5 10.5l4.5 4.5 8.5-10",
  sessions: "M3 4h14v10H9l-4 3v-3H3zM6.5 7.5h7M6.5 10.5h4",
  eye: "M2 10c4-7.3 12-7.3 16 0-4 7.3-12 7.3-16 0zM8 10a2 2 0 104 0 2 2 0 10-4 0",
  folder: "M2.5 4.5h5l2 2.5h8v9h-15z",
  pulse: "M2 10h4l2-6 4 12 2-6h4",
  file: "M5 2.5h6.5L15.5 7v10.5H5zM8 11h4.5M8 14h3",
  terminal: "M2.5 4h15v12h-15zM6 8l2.5 2L6 12M11 12.5h3",
  sliders: "M3 6h14M3 14h14M7.5 3.5v5M12.5 11.5v5",
  search: "M3 9a6 6 0 1012 0A6 6 0 103 9M13.5 13.5L17 17",
  alert: "M10 3l8 14H2zM10 8.5v3.5M10 14.5v.1",
  back: "M12 4l-6 6 6 6",
  next: "M8 4l6 6-6 6",
  sync: "M16.5 8A6.7 6.7 0 004 6.5M3.5 12A6.7 6.7 0 0016 13.5M4 3v3.5h3.5M16 17v-3.5h-3.5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
