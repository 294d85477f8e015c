//! The `townsfolk` command.

fn main() -> std::process::ExitCode {
    townsfolk::cli::main()
}
