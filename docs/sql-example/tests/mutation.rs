mutandis_harness::main!();
