import type { ClusterPhase, Metro } from "../paralus/record.ts";

export interface Site {
  name: string;
  project: "online" | "stores";
  description: string;
  metro: Metro;
  labels: Record<string, string>;
  phase?: ClusterPhase;
  publicName?: string;
}

/** A cluster whose own API Fleetlamp reads. */
export interface DirectSite extends Site {
  platform: "EKS" | "GKE" | "AKS";
  version: string;
  region: string;
  nodes: number;
}

const metro = (city: string, country: string): Metro => ({
  name: city.toLowerCase().replaceAll(" ", "-"),
  city,
  country,
});

export const DIRECT_SITES = [
  {
    name: "prod-eu",
    publicName: "Europe",
    project: "online",
    description: "The shop, for Europe and Africa",
    metro: metro("Frankfurt", "Germany"),
    labels: { env: "prod", region: "eu" },
    platform: "EKS",
    version: "v1.34.3",
    region: "eu-central-1",
    nodes: 9,
  },
  {
    name: "prod-us",
    publicName: "North America",
    project: "online",
    description: "The shop, for the Americas",
    metro: metro("Ashburn", "United States"),
    labels: { env: "prod", region: "us" },
    platform: "EKS",
    version: "v1.33.5",
    region: "us-east-1",
    nodes: 9,
  },
  {
    name: "prod-ap",
    publicName: "Asia Pacific",
    project: "online",
    description: "The shop, for Asia and Oceania",
    metro: metro("Singapore", "Singapore"),
    labels: { env: "prod", region: "ap" },
    platform: "GKE",
    version: "v1.33.5",
    region: "asia-southeast1",
    nodes: 6,
  },
  {
    name: "analytics",
    project: "online",
    description: "Order events and reporting",
    metro: metro("Amsterdam", "Netherlands"),
    labels: { env: "data", region: "eu" },
    platform: "AKS",
    version: "v1.32.9",
    region: "westeurope",
    nodes: 5,
  },
  {
    name: "platform",
    project: "online",
    description: "Argo CD and monitoring for the other clusters",
    metro: metro("London", "United Kingdom"),
    labels: { env: "tools", region: "eu" },
    platform: "GKE",
    version: "v1.34.3",
    region: "europe-west2",
    nodes: 3,
  },
  {
    name: "staging",
    project: "online",
    description: "The shop's next release",
    metro: metro("Dublin", "Ireland"),
    labels: { env: "staging", region: "eu" },
    platform: "EKS",
    version: "v1.34.3",
    region: "eu-west-1",
    nodes: 3,
  },
] as const satisfies DirectSite[];

export type ClusterName = (typeof DIRECT_SITES)[number]["name"];

const store = (city: string, country: string, rest: Partial<Site> = {}): Site => ({
  name: `store-${metro(city, country).name}`,
  project: "stores",
  description: `Tills and stock in the ${city} store`,
  metro: metro(city, country),
  labels: { env: "store" },
  ...rest,
});

/** Clusters that only Paralus can see. */
export const REMOTE_SITES: Site[] = [
  store("Berlin", "Germany", { publicName: "Berlin store" }),
  store("Toronto", "Canada", { publicName: "Toronto store" }),
  store("Osaka", "Japan"),
  store("Madrid", "Spain", { phase: "unreachable" }),
  store("Oslo", "Norway", { phase: "pending" }),
  store("Leipzig", "Germany", { name: "warehouse", description: "Picking and packing" }),
];
