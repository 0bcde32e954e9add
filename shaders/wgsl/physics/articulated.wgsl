
// The articulated-body algorithm, with the active rows added to the inertias.

/// A subtree as its parent feels it: moving it takes the wrench `inertia · acceleration + bias`.
struct Articulated {
    angular: Symmetric,
    /// Torque per unit of linear acceleration.
    coupling: mat3x3f,
    linear: Symmetric,
    bias: Spatial,
}

/// A joint's acceleration as `free + response · the parent's acceleration`.
struct Pivot { response: Spatial, free: f32 }

fn articulated_sum(a: Articulated, b: Articulated) -> Articulated {
    return Articulated(
        symmetric_sum(a.angular, b.angular),
        a.coupling + b.coupling,
        symmetric_sum(a.linear, b.linear),
        spatial_sum(a.bias, b.bias),
    );
}

fn from_rigid(body: Rigid) -> Articulated {
    let h = body.moment_kgm;
    let coupling = mat3x3f(0.0, h.z, -h.y, -h.z, 0.0, h.x, h.y, -h.x, 0.0);
    return Articulated(body.rotational, coupling, Symmetric(vec3f(body.mass_kg), vec3f()), body.bias);
}

fn from_contact(contact: Contact, pushing: u32) -> Articulated {
    let stiffness = contact_stiffness(contact, pushing);
    let coupling = cross_columns(contact.point_m, full_matrix(stiffness));
    let angular = cross_columns(contact.point_m, transpose(coupling));
    let force_n = -symmetric_times(stiffness, contact.reference_mps2);
    return Articulated(
        Symmetric(vec3f(angular[0].x, angular[1].y, angular[2].z), vec3f(angular[1].z, angular[2].x, angular[0].y)),
        coupling,
        stiffness,
        Spatial(cross(contact.point_m, force_n), force_n),
    );
}

/// Frees the joint at the root of a subtree, leaving what its parent feels.
fn free_joint(subtree: ptr<function, Articulated>, axis: Spatial, law: JointLaw) -> Pivot {
    let locked = *subtree;
    let wrench = Spatial(
        symmetric_times(locked.angular, axis.angular) + locked.coupling * axis.linear,
        axis.angular * locked.coupling + symmetric_times(locked.linear, axis.linear),
    );
    let inverse_inertia = 1.0 / (spatial_dot(axis, wrench) + law.armature_kgm2);
    let response = spatial_scaled(wrench, -inverse_inertia);
    let free = (law.torque_nm - spatial_dot(axis, locked.bias)) * inverse_inertia;
    let torque = wrench.angular;
    *subtree = articulated_sum(locked, Articulated(
        symmetric_outer(torque, response.angular),
        mat3x3f(torque * response.linear.x, torque * response.linear.y, torque * response.linear.z),
        symmetric_outer(wrench.linear, response.linear),
        spatial_scaled(wrench, free),
    ));
    return Pivot(response, free);
}

/// The acceleration at which nothing outside acts on the whole robot.
fn free_acceleration(whole: Articulated) -> Spatial {
    let linear = factorise(whole.linear);
    let by_spin = transpose(whole.coupling);
    let recoil = mat3x3f(solve(linear, -by_spin[0]), solve(linear, -by_spin[1]), solve(linear, -by_spin[2]));
    let angular = factorise(symmetric_sum(whole.angular, symmetric_product(whole.coupling, transpose(recoil))));
    let unturned = solve(linear, -whole.bias.linear);
    let turning = solve(angular, -whole.bias.angular - whole.coupling * unturned);
    return Spatial(turning, unturned + recoil * turning);
}
