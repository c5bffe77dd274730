#!/usr/bin/env node
import { defineCommand, runMain } from "citty";
import { description, version } from "../package.json";

await runMain(defineCommand({ meta: { name: "fleetlamp", version, description } }));
