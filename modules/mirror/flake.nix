{
  description = "The few nixpkgs attributes that innobench uses, built from locked Debian and conda-forge packages";

  outputs = { self }: { legacyPackages.x86_64-linux = import ./default.nix { }; };
}
