fn main() -> std::process::ExitCode {
    tfsift::main()
}
